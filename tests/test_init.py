import json
import re
import shlex
from unittest import mock

import pytest

import passlane
from passlane.decision.config import Config, load_config
from passlane.scenarios.judge.metrics import REGISTERED


def test_everything_that_it_suggests_works(cli, users_pytest, tmp_path, monkeypatch):
    advice = cli("init", "my work").stdout
    assert "cd 'my work'" in advice
    monkeypatch.chdir(tmp_path / "my work")
    run, test = (shlex.split(line) for line in re.findall(r"^  passlane (.*)", advice, re.M))
    assert json.loads(cli(*run, "--json").stdout)["overtakes"] == 1
    assert "40 of 40 episodes passed" in cli(*test).stdout
    assert cli("test", ".").returncode == 0
    assert "= 6 passed" in users_pytest().stdout

    config = tmp_path / "my work" / "config.yaml"
    config.write_text(
        re.sub(r"# min_speed_gain: .*", "min_speed_gain: 50", config.read_text("utf-8")), "utf-8"
    )
    assert "overtakes is 0, expected at least 1" in cli(*test[:-1]).stdout
    assert "3 failed, 3 passed" in users_pytest().stdout


def test_the_configuration_lists_every_default_and_overrides_no_style(cli, tmp_path):
    cli("init")
    path = tmp_path / "config.yaml"
    assert passlane.run("highway", model="cautious", config=path).summary == (
        passlane.run("highway", model="cautious").summary
    )
    path.write_text(re.sub(r"^# (\w+: )", r"\1", path.read_text("utf-8"), flags=re.M), "utf-8")
    config = load_config(path)
    assert config.model_fields_set == set(Config.model_fields)
    assert dict(config) == pytest.approx(dict(Config()))


def test_it_never_overwrites(cli, tmp_path):
    (tmp_path / "chart.yaml").write_text("mine")
    (tmp_path / "config.yaml").symlink_to("elsewhere")
    done = cli("init")
    assert (done.returncode, done.stdout.count("kept"), done.stdout.count("written")) == (0, 2, 3)
    assert (tmp_path / "chart.yaml").read_text() == "mine"
    assert not (tmp_path / "elsewhere").exists()


def test_a_file_in_place_of_the_folder_is_bad_input(cli, tmp_path):
    (tmp_path / "taken").write_text("mine")
    done = cli("init", "taken")
    assert (done.returncode, (tmp_path / "taken").read_text()) == (2, "mine")
    assert "taken" in done.stderr


def test_the_modeline_names_a_schema_that_knows_the_users_metrics(cli, tmp_path):
    (tmp_path / "own_metrics.py").write_text("import passlane\npasslane.metric(len, name='fuel')")
    with mock.patch.dict(REGISTERED):
        cli("init", "--metrics", "own_metrics.py")
    named = re.match(
        r"# yaml-language-server: \$schema=(\S+)", (tmp_path / "scenario.yaml").read_text("utf-8")
    )
    assert (
        "fuel" in json.loads((tmp_path / named[1]).read_text("utf-8"))["properties"]["expect"]["properties"]
    )
