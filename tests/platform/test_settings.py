from pathlib import Path

import pytest

from cpcc.config import Config
from cpcc.errors import CpccError
from cpcc_platform import cli, options, settings
from cpcc_platform.study_plans import STUDIES, read_study
from dashboards.settings import settings_page


def config(*arguments):
    return options.config_from(cli.build_parser().parse_args(["finetune", *arguments]))


@pytest.mark.parametrize("recipe", [path.stem for path in settings.RECIPES.glob("*.yaml")])
def test_every_recipe_loads(recipe):
    assert config("--recipe", recipe, "--train", "x").finetune != Config().finetune


@pytest.mark.parametrize("name", [path.stem for path in STUDIES.glob("*.yaml")])
def test_every_study_loads(name):
    study = read_study(name)
    for recipe in study.recipes:
        values = (settings.read_recipe(recipe) if recipe else {}) | settings.flatten(study.set)
        assert settings.build(Config, values).finetune.steps > 1


def test_the_papers_recipe_has_appendix_b():
    paper, big = config("--recipe", "paper"), config("--recipe", "paper-big")
    assert (paper.pretrain.steps, paper.pretrain.batch_tokens) == (200_000, 8 * 4096)
    assert (paper.finetune.steps, paper.finetune.batch_tokens, paper.finetune.kl_steps) == (
        2000,
        8192,
        10_000,
    )
    assert (paper.finetune.dropout, big.finetune.dropout, big.model.size.width) == (0.1, 0.3, 1024)


def test_set_beats_a_flag_which_beats_the_recipe():
    assert config("--recipe", "paper", "--system", "cpcc").model.system == "cpcc"
    assert config("--system", "cpcc", "--set", "model.system=transformer").model.system == "transformer"


def test_the_sample_and_its_recipe_stand_in_only_when_no_data_is_named():
    assert config().data.parallel and config().model.size.width == 128
    own = config("--train", "chats.csv")
    assert (own.data.parallel, own.data.test, own.model.size.width) == ((), None, 512)


def test_ablations_are_chosen_by_name():
    assert config("--without", "role", "consistency").model.latents == ("coherence",)
    assert config("--without", "all").model.latents == ()


def test_values_are_read_as_people_type_them():
    found = config("--set", "data.languages=[EN, no]", "--set", "finetune.learning_rate=3e-4")
    assert (found.data.languages, found.finetune.learning_rate) == (("en", "no"), 3e-4)


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("finetune.step=3", r"finetune\.step is not a setting \(did you mean finetune\.steps"),
        ("steps=3", r"did you mean pretrain\.steps or finetune\.steps"),
        ("pretrain.dropout=1.5", r"pretrain\.dropout: .*less than 1"),
        ("model.size=huge", r"model\.size: 'huge' is not one of tiny, small"),
        ("finetune.steps", "KEY=VALUE"),
        ("data.train=[a", "not valid YAML"),
    ],
)
def test_a_bad_setting_is_refused_by_its_key(assignment, message):
    with pytest.raises(CpccError, match=message):
        config("--set", assignment)


def test_the_reference_of_settings_is_current():
    page = Path(__file__).parents[2] / "docs" / "settings.md"
    assert page.read_text(encoding="utf-8") == f"{settings_page()}\n", "run: cpcc settings > docs/settings.md"
