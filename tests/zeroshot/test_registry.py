import pytest

from mindgloss.core.errors import InputError
from mindgloss.zeroshot.params import DemParams, KernelParams
from mindgloss.zeroshot.registry import check_model

NAMES = {"backbone": "", "vectors": ""}


def test_a_wrong_encoder_is_refused():
    check_model(DemParams(kind="dem", encoder="lstm", **NAMES))
    with pytest.raises(InputError, match="no plugins/lsmt.py.*simple_average"):
        check_model(DemParams(kind="dem", encoder="lsmt", **NAMES))


def test_a_sentence_encoder_is_a_folder_or_a_name(tmp_path):
    def check(name):
        check_model(KernelParams(kind="kernel", sentences=[{"encoder": name, "text": "name"}], **NAMES))

    check(str(tmp_path))
    check("sentence-transformers/all-mpnet-base-v2")
    with pytest.raises(InputError, match="neither a folder nor"):
        check(str(tmp_path / "missing"))
