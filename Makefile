PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: run recover test lint deps benchmarks

run: recover
	dvc repro
	python -m mindgloss summary

# DVC writes two files of its own in place, so a kill can cut them short. Its run cache restores the rest.
recover: .venv/.installed
	@test -s .dvc/tmp/rwlock || rm -f .dvc/tmp/rwlock
	@if dvc stage list 2>&1 >/dev/null | grep -q dvc.lock; then git checkout -- dvc.lock || rm dvc.lock; fi

test: .venv/.test
	python -m pytest -n 2 --dist loadfile

lint: .venv/.test
	ruff check .
	ruff format --check .
	mypy

# After changing an import: rewrite the stages' lists of code in dvc.yaml.
deps: .venv/.installed
	python -m mindgloss.study.dependencies

benchmarks: .venv/.benchmarks
	python -m benchmarks $(ARGS)

.venv/.installed: pyproject.toml constraints.txt
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.test .venv/.benchmarks: .venv/.%: .venv/.installed
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@
