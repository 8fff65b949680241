"""The report as one HTML page."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from mindgloss.report.results import Results
from mindgloss.report.scores import score_tables


def render(results: Results, params_text: str) -> str:
    loader = PackageLoader("mindgloss.report")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    tables = score_tables(results.settings, results.metrics)
    page = environment.get_template("report.html")
    return page.render(results=results, settings=results.settings, tables=tables, params_text=params_text)
