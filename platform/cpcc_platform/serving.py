"""A model folder as an MLflow model. It carries this code, so it loads where cpcc is not installed."""

from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import mlflow.pyfunc
import pandas as pd
from mlflow import MlflowException
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema

import cpcc
import cpcc_platform
from cpcc.data.dialogues import Turn, languages_in
from cpcc.data.languages import covers, language_of
from cpcc.decoding.conversation import Conversation
from cpcc.errors import CpccError
from cpcc.spec import load_spec

# Never cpcc itself: on a package index, that name is not ours.
REQUIREMENTS = (
    *("babel", "chardet", "langcodes", "linkify-it-py", "mlflow", "numpy", "pandas", "py3langid", "pydantic"),
    *(
        "pyyaml",
        "rapidfuzz",
        "regex",
        "safetensors",
        "sentencepiece",
        "sentencex",
        "tlds",
        "torch",
        "unicode-rbnf",
    ),
)
OPTIONAL_COLUMNS = ("dialogue", "speaker", "source_language", "target_language", "translation")


def save(model: Path, folder: Path) -> None:
    """Writes a new folder, with a copy of the model at `data/NAME`."""
    language, _ = languages_in(load_spec(model).directions[0])
    columns = [ColSpec("string", name, required=name == "source") for name in ("source", *OPTIONAL_COLUMNS)]
    # MLflow drops the columns and params that the signature lacks, before the model can object to them.
    params = ParamSchema([ParamSpec("target_language", "string", "")])
    mlflow.pyfunc.save_model(
        str(folder),
        loader_module=__name__,
        data_path=str(model),
        code_paths=[*cpcc.__path__, *cpcc_platform.__path__],
        signature=ModelSignature(Schema([*columns]), Schema([ColSpec("string")]), params),
        input_example=pd.DataFrame([{"speaker": "agent", "source_language": language, "source": "OK"}]),
        # A local version, such as torch's `+cpu`, is not on an index either.
        pip_requirements=[f"{name}=={version(name).partition('+')[0]}" for name in REQUIREMENTS],
        # By default, a uv project in the working directory would stand in for these requirements.
        uv_project_path=model,
    )


class ServedModel:
    def __init__(self, folder: str) -> None:
        self.translator = cpcc.load(folder)

    def predict(self, messages: pd.DataFrame, params: dict[str, Any] | None = None) -> list[str]:
        """A translation for each row. Nothing is kept between calls, so the rows include the history."""
        conversations: dict[str, Conversation] = defaultdict(self.translator.conversation)
        rows = messages.reindex(columns=["source", *OPTIONAL_COLUMNS]).astype(object)
        rows = rows.fillna(dict.fromkeys(OPTIONAL_COLUMNS, ""))
        translations = []
        for number, row in enumerate(rows.itertuples(), 1):
            conversation = conversations[row.dialogue]
            try:
                if row.translation:
                    conversation.remember(row.speaker, row.source, row.translation, row.source_language)
                else:
                    conversation.translate(row.speaker, row.source, row.source_language)
                translations.append(conversation.history[-1].reference or "")
                for language in (row.target_language, (params or {}).get("target_language")):
                    _check_target(conversation.history[-1], language)
            except CpccError as error:
                raise MlflowException.invalid_parameter_value(f"row {number}, {error}") from None
        return translations


def _check_target(turn: Turn, language: str | None) -> None:
    if language and not covers(turn.target_language, language_of(language) or language):
        raise CpccError(
            f"target_language: the model translates {turn.source_language} into {turn.target_language}, "
            f"not into {language[:40]!r}"
        )


def _load_pyfunc(folder: str) -> ServedModel:
    """What MLflow calls."""
    return ServedModel(folder)
