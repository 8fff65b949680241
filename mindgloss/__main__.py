"""`python -m mindgloss` runs the commands."""

from mindgloss.cli.app import main

main()
