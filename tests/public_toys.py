"""Small random models, saved as `transformers` saves the public ones."""

import io
import json

import sentencepiece
import torch
import transformers

from cpcc.data import sample

T5 = "google-t5/t5-small"
PAIRS = [
    ("Thank you, your order is on its way.", "Danke, Ihre Bestellung ist unterwegs."),
    ("Is it too small?", "Ist es zu klein?"),
]


def save_marian(folder, target="de", tags=(), kind="unigram", **changes):
    """As OPUS-MT is published: a SentencePiece model for each side, and one table of both sides' pieces."""
    lines = [line.split("\t") for line in sample.files().parallel.read_text(encoding="utf-8").splitlines()]
    pieces = dict.fromkeys(["</s>", "<unk>", *tags])
    for side, texts in zip(("source", "target"), zip(*lines[:2000], *PAIRS * 9, strict=True), strict=True):
        proto = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_writer=proto,
            model_type=kind,
            vocab_size=200,
            character_coverage=1,
            minloglevel=2,
        )
        (folder / f"{side}.spm").write_bytes(proto.getvalue())
        splitter = sentencepiece.SentencePieceProcessor(model_proto=proto.getvalue())
        pieces |= dict.fromkeys(splitter.id_to_piece(list(range(3, 200))))
    (folder / "vocab.json").write_text(json.dumps({p: i for i, p in enumerate([*pieces, "<pad>"])}))
    files = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    transformers.MarianTokenizer(*files, source_lang="en", target_lang=target).save_pretrained(folder)
    shape = {"layers": 2, "attention_heads": 2, "ffn_dim": 32}
    config = transformers.MarianConfig(
        **{f"{stack}_{name}": value for stack in ("encoder", "decoder") for name, value in shape.items()},
        **{"activation_function": "swish", "scale_embedding": True, "init_std": 0.3} | changes,
        vocab_size=len(pieces) + 1,
        d_model=16,
        pad_token_id=len(pieces),
        decoder_start_token_id=len(pieces),
    )
    torch.manual_seed(0)
    model = transformers.MarianMTModel(config)
    for vector in (weight for weight in model.state_dict().values() if 1 in (weight.ndim, len(weight))):
        vector += torch.randn_like(vector) / 3
    model.save_pretrained(folder)
    return folder


def save_gated_t5(folder):
    """Shaped like Flan-T5: gated, with an output layer of its own and heads that do not divide the width."""
    config = transformers.T5Config(
        d_model=16, d_kv=4, num_heads=3, d_ff=32, num_layers=2, decoder_start_token_id=0,
        feed_forward_proj="gated-gelu", tie_word_embeddings=False,
    )  # fmt: skip
    torch.manual_seed(0)
    model = transformers.T5ForConditionalGeneration(config)
    model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.lm_head.weight))
    model.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(T5).save_pretrained(folder)
    return folder
