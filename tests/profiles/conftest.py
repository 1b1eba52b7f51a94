import pytest

from crawler.model.errors import BadInput
from crawler.profiles import load_profile


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Saves text or bytes as shop.toml in the working folder, and loads it."""
    monkeypatch.chdir(tmp_path)

    def load(content):
        (tmp_path / "shop.toml").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_profile("shop.toml")[1]

    return load


@pytest.fixture
def refusal(load):
    def refusal(content):
        with pytest.raises(BadInput) as caught:
            load(content)
        return str(caught.value)

    return refusal
