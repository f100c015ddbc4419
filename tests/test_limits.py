import pytest

from tests.test_platform import python


@pytest.mark.skipif("sys.platform != 'linux'", reason="only Linux enforces a cap on memory")
def test_an_input_past_a_limit_is_refused_with_little_memory_and_time(tmp_path):
    assert python("-m", "tests.over_limits", tmp_path, MINARI_DATASETS_PATH=str(tmp_path)) == "done"
