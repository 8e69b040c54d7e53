"""What a training run is to do. Planning checks the settings and every file, and starts no worker."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from cpcc.config import SIZES, Config, StageConfig
from cpcc.data.corpus import MANIFEST, rows_by_pair
from cpcc.data.dialogues import (
    LanguagePair,
    choose_directions,
    in_file_order,
    languages_among,
    languages_in,
    pairs_of,
)
from cpcc.data.parallel.assembly import Assembly
from cpcc.errors import CpccError
from cpcc.schedule import FITTED, Stage, fit, target_tokens
from cpcc.spec import load_spec
from cpcc.systems import PROJECTING_SYSTEMS
from cpcc_platform.config.settings import flatten, override
from cpcc_platform.data.dialogue_sets import Splits, read, store_splits
from cpcc_platform.data.preparation import local_text, location_of
from cpcc_platform.models.finding import model_fingerprint
from cpcc_platform.storage.location import Location
from cpcc_platform.storage.names import digest
from cpcc_platform.storage.runs import is_of_format_1, read_run, run_location
from cpcc_platform.training.identity import FORMAT_1_READINGS, as_in_format_1, identity_of
from cpcc_platform.training.starting_model import check_languages, find_starting_model


@dataclass(frozen=True)
class Plan:
    stage: Literal["pretrain", "finetune"]
    config: Config
    root: Location
    name: str
    identity: dict[str, Any]
    """All that decides the result. It may not change under a run's name."""
    directions: tuple[str, ...]
    corpus: Location | None = None
    dialogues: Splits | None = None
    init: Location | None = None
    pretraining: "Plan | None" = None
    """The run that has to make `init` first."""

    @property
    def location(self) -> Location:
        return self.root / self.name

    @property
    def model(self) -> Location:
        """Appears when the run has finished."""
        return self.location / "model"

    @property
    def settings(self) -> StageConfig:
        return getattr(self.config, self.stage)

    @property
    def mirrors(self) -> bool:
        """Whether each turn of the dialogues is also learnt in the opposite direction."""
        return self.config.finetune.mirror or not self.init

    @cached_property
    def epoch_tokens(self) -> float:
        """Target tokens in one pass over the data. A corpus must have been prepared."""
        if self.corpus:
            manifest = json.loads((self.corpus / MANIFEST).read_bytes())
            rows = rows_by_pair(manifest)
            return sum(rows[frozenset(languages_in(d))] for d in self.directions) * manifest["row_tokens"]
        assert self.dialogues
        return target_tokens(in_file_order(read(self.dialogues.train)), self.directions, self.mirrors)

    @cached_property
    def fitted_settings(self) -> Stage:
        """A run that has started keeps what it was given, even if a later release would choose otherwise."""
        settings = self.settings.model_copy(update=read_run(self.location).get("fitted"))
        return fit(settings, self.stage, self.epoch_tokens)

    @property
    def fitted(self) -> dict[str, int]:
        return self.fitted_settings.model_dump(include=set(FITTED))

    @property
    def parameters(self) -> dict[str, Any]:
        """The identity and, under `fitted`, the values that follow from it."""
        return self.identity | flatten({"fitted": self.fitted})


def plan_pretraining(
    config: Config, root: Location, name: str | None = None, splits: Splits | None = None
) -> Plan:
    """On the parallel text or, with none, on the dialogues' turns one by one."""
    splits = splits or (store_splits(config.data, root) if config.data.train else None)
    inputs: dict[str, Any] = {"model": config.model.model_dump(mode="json", include={"size", "norm"})}
    if config.pretrain.system == "v-transformer":
        inputs["model"]["latent_size"] = config.model.latent_size
    if splits and not config.data.parallel:
        inputs["data"] = config.data.model_dump(include={"vocabulary_size", "row_tokens"}) | _fingerprints(
            splits
        )
        return _plan("pretrain", config, root, name, inputs, splits.pairs, dialogues=splits)
    if splits and not config.data.languages:
        config = override(config, {"data.languages": splits.languages})
    assembly = Assembly(local_text(config.data))
    corpus = location_of(assembly, root)
    inputs["data.corpus"] = corpus.name
    return _plan("pretrain", config, root, name, inputs, assembly.pairs, corpus=corpus)


def plan_finetuning(
    config: Config,
    root: Location,
    name: str | None = None,
    splits: Splits | None = None,
    pretraining: Plan | None = None,
) -> Plan:
    """From `finetune.init`, or else from the pretraining run that the same settings describe.

    `splits` and `pretraining` spare reading the files again, where the caller has them already.
    """
    splits = splits or store_splits(config.data, root)
    if config.finetune.init:
        init = find_starting_model(config, splits, root)
        spec = load_spec(init.fetch())
        check_languages(spec, splits, init)
        if not config.data.directions:
            config = override(config, {"data.directions": _one_way(spec.directions, splits.pairs)})
        config = override(config, {"model": spec.model_dump(include={"size", "norm"})})
        origin, first_system = model_fingerprint(init), spec.system
    else:
        pretraining = pretraining or plan_pretraining(config, root, None, splits)
        init, origin, first_system = pretraining.model, digest(pretraining.identity), config.pretrain.system
    lends_projection = first_system == "v-transformer" and config.model.system in PROJECTING_SYSTEMS
    if first_system not in ("transformer", config.model.system) and not lends_projection:
        raise CpccError(
            f"{config.model.system} cannot start from a {first_system}; give --system {first_system}"
        )
    inputs = {"model": identity_of(config.model), "data": _fingerprints(splits), "init": origin}
    inputs["search"] = identity_of(config.search)
    fields = {"dialogues": splits, "init": init, "pretraining": pretraining}
    return _plan("finetune", config, root, name, inputs, splits.pairs, **fields)


def size_name(config: Config) -> str:
    size = config.model.size
    return next((name for name in SIZES if SIZES[name] == size), f"{size.layers}x{size.width}")


def _one_way(served: Sequence[str], pairs: Sequence[LanguagePair]) -> list[str]:
    """The directions that keep a starting model to its one way through a pair. Empty if it has none such."""
    offered = choose_directions(pairs)
    kept = [d for d in offered if d in served or "-".join(reversed(languages_in(d))) not in served]
    return kept if len(kept) < len(offered) else []


def _plan(
    stage: Literal["pretrain", "finetune"],
    config: Config,
    root: Location,
    name: str | None,
    inputs: dict[str, Any],
    pairs: Sequence[LanguagePair],
    **fields: Any,
) -> Plan:
    directions = choose_directions(pairs, config.data.directions)
    label = directions[0].replace("-", "2") if len(directions) == 1 else "-".join(languages_among(pairs))
    if (splits := fields.get("dialogues")) and not splits.dev_directions & set(directions):
        raise CpccError(
            f"no {' or '.join(directions)} turn of the dev dialogues has a reference; give another --dev"
        )

    def plan(config: Config) -> Plan:
        settings = getattr(config, stage)
        # Left out where it has no effect, so that the runs of format 1 keep their identities.
        left_out = set() if settings.augment and splits else {"augment", "by_sentence"}
        teaches = stage == "finetune" and config.teaches_cues
        left_out = left_out if teaches else left_out | {"cues"}
        counted = {name: value for name, value in identity_of(settings).items() if name not in left_out}
        identity = flatten(
            inputs
            | {stage: counted, "direction": " ".join(sorted(directions)) if config.data.directions else None}
        )
        if len(pairs_of(directions)) > 1:
            identity["data.temperature"] = config.data.temperature
        if teaches and splits and splits.lessons:
            identity["data.lessons"] = splits.lessons.name.removesuffix(".arrow")
        kind = config.model.system if stage == "finetune" else f"pretrain-{config.pretrain.system}"
        default_name = f"{kind}-{size_name(config)}-{label}-seed{settings.seed}-{digest(identity)[:8]}"
        return Plan(stage, config, root, name or default_name, identity, directions, **fields)

    earlier = (plan(as_in_format_1(config, stage, replaced)) for replaced in FORMAT_1_READINGS[stage])
    chosen = next((run for run in earlier if is_of_format_1(run.location, run.identity)), plan(config))
    run_location(root, chosen.name, chosen.identity)
    return chosen


def _fingerprints(splits: Splits) -> dict[str, str]:
    return {"train": splits.train.name.removesuffix(".arrow"), "dev": splits.dev.name.removesuffix(".arrow")}
