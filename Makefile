PYTHON ?= python$(shell cat .python-version)
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: run recover test lint benchmarks

run: recover
	dvc repro
	python -m mindgloss summary

recover: .venv/.installed
	python -m mindgloss recover

test: .venv/.test
	python -m pytest -n 2 --dist loadfile

lint: .venv/.test
	ruff check .
	ruff format --check .
	mypy

benchmarks: .venv/.benchmarks
	python -m benchmarks $(ARGS)

.venv/.installed: pyproject.toml constraints.txt .python-version
	test -x .venv/bin/$(notdir $(PYTHON)) || $(PYTHON) -m venv --clear .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable .
	.venv/bin/python -m mindgloss install-gensim
	touch $@

.venv/.test .venv/.benchmarks: .venv/.%: .venv/.installed
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@
