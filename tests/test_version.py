import tomllib
from pathlib import Path

import fasthclust


def test_the_package_knows_the_version_that_it_is_released_under():
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert fasthclust.__version__ == project["version"]
