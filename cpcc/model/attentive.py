"""Our CPCC. The paper's latents learn to ignore the history, so this one also looks at its tokens."""

import torch
from torch import Tensor, nn

from cpcc.model.layers import EncoderLayer, linear, zeroed
from cpcc.model.streams import Batch, Stream, attention_mask, context
from cpcc.model.transformer import Draw
from cpcc.model.variational import PaperCpcc
from cpcc.spec import MAX_TURNS, ModelSpec


class Cpcc(PaperCpcc):
    """What it adds starts as the identity, since a fresh projection scrambles a pretrained model."""

    def __init__(self, spec: ModelSpec, dropout: float = 0.0) -> None:
        super().__init__(spec, dropout)
        zeroed(self.projection)
        self.history_attention = EncoderLayer.identity(spec, dropout)
        # One for each language side and distance in turns.
        self.history_marks = nn.Embedding(2 * MAX_TURNS, spec.size.width)
        nn.init.normal_(self.history_marks.weight, std=0.5)
        self.copy_gates = zeroed(linear(spec.size.width, 2))

    def recall(self, batch: Batch, source: Stream, states: Tensor, draw: Draw) -> dict[str, Tensor]:
        """The history's tokens go through no encoder layer, which would cost more than the source does."""
        recalled = super().recall(batch, source, states, draw)
        if not self.contexts:
            return recalled
        said, written = context(batch, "source_history"), context(batch, "target_history")
        words = self.output_words(torch.cat([said.tokens, written.tokens], 1))
        marks = self.history_marks(torch.cat([said.turns, written.turns + MAX_TURNS], 1))
        return recalled | {
            "keys": self.history_attention.keys(words * self.spec.size.width**0.5 + marks),
            "segments": torch.cat([said.segments, written.segments], 1),
            "written_words": words[:, said.tokens.shape[1] :].detach(),
            "written_after": written.tokens.roll(1, 1) * (written.positions > 0),
        }

    @torch.no_grad()
    def pool_target(self, batch: Batch, examples: int) -> Tensor:
        """No gradient flows back through the target's encoding, which saves two thirds of its cost."""
        return super().pool_target(batch, examples)

    def refine(self, states: Tensor, inputs: Stream, recalled: dict[str, Tensor]) -> Tensor:
        if self.contexts:
            mask = attention_mask(inputs.segments, recalled["segments"])
            states = self.history_attention(states, mask, recalled["keys"])
            states = states + self.copy(states, inputs, recalled, mask)
        return states + super().refine(states, inputs, recalled)

    def copy(self, states: Tensor, inputs: Stream, recalled: dict[str, Tensor], mask: Tensor) -> Tensor:
        """Favours wording from the target-language history, which attention alone is slow to learn.

        Adding a token's embedding raises its logit. One gate adds the history's token that the model
        likes best, and the other what followed the latest token there.
        """
        words = recalled["written_words"]
        mask = mask[:, 0, :, -words.shape[1] :]
        with torch.no_grad():
            likeliest = (states @ words.mT + mask).softmax(-1)
            follows = (inputs.tokens[..., None] == recalled["written_after"][:, None]) & (mask == 0)
            choices = likeliest @ words, (likeliest * follows) @ words
        gates = self.copy_gates(states)
        return gates[..., :1] * choices[0] + gates[..., 1:] * choices[1]
