"""Passlane: run driving scenarios, imitate a driver, and regression-test decision logic."""

from pathlib import Path

# In a checkout the code folders lie at the top level; a wheel carries them inside this package.
_checkout = Path(__file__).resolve().parents[2]
if (_checkout / "pyproject.toml").is_file() and (_checkout / "simulator").is_dir():
    __path__.append(str(_checkout))
