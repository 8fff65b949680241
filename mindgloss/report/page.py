"""The report: one HTML page that needs no other file, and its figures as files beside it."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from mindgloss.analysis.people import few_people
from mindgloss.report.examples import Examples, data_uri
from mindgloss.report.figures import write_figure
from mindgloss.report.findings import Findings
from mindgloss.report.methods import credits, methods
from mindgloss.report.scores import score_tables
from mindgloss.study.settings import load_settings


def write_report(root: Path, folder: Path) -> None:
    """Write `index.html` and `figures/` for the study in `root`."""
    settings = load_settings(root / "params.yaml")
    findings = Findings(root, settings)
    (folder / "figures").mkdir(parents=True)
    figures = []
    for finding in findings:
        svg = write_figure(finding.scores, finding.title, finding.view.axis, folder / "figures" / finding.name)
        figures.append((finding, data_uri(svg, "svg+xml")))
    comparisons = findings.comparisons()
    paragraph, references = methods(settings, root / "metrics", not comparisons.empty)
    group_sizes = findings.scores.query("group != ''")["people"].unique()
    environment = Environment(
        loader=PackageLoader("mindgloss.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        settings=settings,
        credits=credits(settings),
        cautions=list(filter(None, map(few_people, group_sizes))),
        figures=figures,
        comparisons=comparisons.astype(object).where(comparisons.notna(), None).to_dict("records"),
        tables=score_tables(settings, root / "metrics"),
        results=Examples(settings, root),
        methods=paragraph,
        references=references,
        params_text=(root / "params.yaml").read_text("utf-8"),
    )
    (folder / "index.html").write_text(page, "utf-8", newline="\n")
