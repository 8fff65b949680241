"""`python -m mindgloss` in a study runs the study's own copy of the code."""

from mindgloss.cli.app import main

main()
