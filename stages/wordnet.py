"""WordNet 3.0's nouns as a table, which stays empty in a study that looks up no noun.

DVC cannot switch off a single stage, and the report depends on this file either way.
"""

from pathlib import Path

import pandas as pd

from mindgloss.core.schema import read_params
from mindgloss.core.tables import write_table
from mindgloss.study.stamps import uses_wordnet
from mindgloss.words.wordnet import read_wordnet
from stages.common import PARAMS, run


def main(out: Path) -> None:
    nouns = read_wordnet() if uses_wordnet(read_params(PARAMS)) else pd.DataFrame({"wnid": []})
    write_table(nouns, out)


if __name__ == "__main__":
    run(main)
