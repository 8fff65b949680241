PYTHON ?= python$(shell cat .python-version)
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: run install recover

run: recover
	dvc repro
	python -m mindgloss summary

install: .venv/.installed

recover: .venv/.installed
	python -m mindgloss recover

# pip would keep another build of mindgloss that has the pinned version number.
.venv/.installed: requirements.txt constraints.txt .python-version
	test -x .venv/bin/$(notdir $(PYTHON)) || $(PYTHON) -m venv --clear .venv
	.venv/bin/python -m pip uninstall --quiet --quiet --yes mindgloss
	.venv/bin/python -m pip install --quiet --requirement requirements.txt
	.venv/bin/python -m mindgloss install-gensim --if-needed
	touch $@
