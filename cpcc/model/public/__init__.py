"""Public Marian and T5 models, turned into our own Transformer and vocabulary. Needs `transformers`."""

import os
from importlib.util import find_spec

from cpcc.data.vocabulary import Vocabulary
from cpcc.errors import CpccError
from cpcc.model.public import marian, t5
from cpcc.model.transformer import Transformer

FAMILIES = {"marian": marian.convert, "t5": t5.convert}


def load_public(name: str, languages: tuple[str, str], row_tokens: int) -> tuple[Transformer, Vocabulary]:
    """`name` is on the Hugging Face Hub, or a folder saved by `transformers`. None of its code runs."""
    if not all(map(find_spec, ("transformers", "language_data"))):
        raise CpccError(
            "a public model needs libraries. Run: pip install 'transformers>=5' 'langcodes[data]'"
        )
    # Or a model with only `pytorch_model.bin` has its name, and any token, posted to a conversion service.
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer

    try:
        family = AutoConfig.from_pretrained(name, trust_remote_code=False).model_type
        if family not in FAMILIES:
            raise CpccError(f"{name} is a {family} model, and only Marian and T5 models can be loaded")
        model = AutoModelForSeq2SeqLM.from_pretrained(name, trust_remote_code=False, dtype="float32")
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise CpccError(f"{name} is neither a cpcc model nor a public one: {error}") from None
    ours, vocabulary = FAMILIES[family](model.requires_grad_(False), tokenizer, languages, row_tokens)
    return ours.eval(), vocabulary
