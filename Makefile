PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: run test lint deps benchmarks

run: .venv/.installed
	dvc repro
	python -m mindgloss summary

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
