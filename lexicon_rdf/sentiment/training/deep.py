"""Fine-tunes the deep model."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from lodlink.core.compiled import Array
from lodlink.lexicon_rdf.sentiment.targets.pretrained import Pieces, Pretrained, packed
from lodlink.lexicon_rdf.sentiment.training.examples import Example, hidden_at_random
from lodlink.lexicon_rdf.sentiment.training.transformer import Transformer

_EPOCHS = 3
_RANK = 32
_BATCH_PIECES = 600
_LEARNING_RATE, _WARM_UP = 4e-4, 0.04
_HIDDEN_TARGETS = 0.15
"""So that a name's reputation in the gold does not decide."""


def fine_tune(base: Pretrained, examples: Sequence[Example]) -> dict[str, Array]:
    """Return the trained arrays, and the fingerprint of their base."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    model = Transformer(base, _RANK)
    trained = model.trained
    trained |= {"head.weight": torch.zeros(3, base.config["hidden_size"]), "head.bias": torch.zeros(3)}
    optimizer = torch.optim.AdamW(
        [tensor.requires_grad_() for tensor in trained.values()],
        betas=(0.9, 0.99),
        weight_decay=0,
        fused=True,
    )
    for epoch in range(_EPOCHS):
        shuffled = [examples[row] for row in random.permutation(len(examples))]
        answers = torch.from_numpy(np.concatenate([example.answers for example in shuffled]))
        batches = list(packed([_blurred(base, example, random) for example in shuffled], _BATCH_PIECES))
        sizes = [len(batch.targets) for batch in batches]
        for number, (batch, wanted) in enumerate(zip(batches, answers.split(sizes), strict=True), 1):
            logits = functional.linear(model(batch), trained["head.weight"], trained["head.bias"])
            loss = functional.cross_entropy(logits, wanted, reduction="sum", label_smoothing=0.03)
            (loss / float(np.mean(sizes))).backward()
            done = (epoch + number / len(batches)) / _EPOCHS
            optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min(done / _WARM_UP, 1 - done)
            torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
    arrays = {name: tensor.detach().numpy().astype(np.float16) for name, tensor in trained.items()}
    return arrays | {"base": np.array(base.fingerprint())}


def _blurred(base: Pretrained, example: Example, random: np.random.Generator) -> Pieces:
    """Return a passage with some of its words and targets hidden."""
    ratings = example.passage.ratings.copy()
    ratings["is_hidden"] = hidden_at_random(ratings["listed"] != 0, random)
    for first, stop in example.passage.targets[:, 2:]:
        ratings["is_hidden"][first:stop] = random.random() < _HIDDEN_TARGETS
    return base.pieces(example.passage._replace(ratings=ratings))
