"""`cpcc sweep` and `cpcc reproduce`."""

import argparse
import json
import logging
from pathlib import Path

from cpcc_platform import options
from cpcc_platform.commands import Commands, add_command

log = logging.getLogger(__name__)

WORKERS = "runs at a time; more than there are GPUs share them (default: one for each GPU or core)"


def register(commands: Commands) -> None:
    parser = add_command(commands, sweep)
    options.add_job_options(parser, WORKERS)
    options.add_recipe(parser)
    options.add_data_options(parser)
    options.add_model_options(parser)
    options.add_finetuning_options(parser)
    parser.add_argument(
        "--vary",
        action="append",
        metavar="KEY=VALUES",
        help="A,B,C or, with Optuna, LOW..HIGH; repeatable (default: context length and latent size)",
    )
    parser.add_argument(
        "--optuna",
        type=options.positive,
        metavar="TRIALS",
        help="search with Optuna and ASHA, in place of a grid",
    )

    parser = add_command(commands, reproduce)
    options.add_job_options(parser, WORKERS)
    parser.add_argument(
        "--recipe", help="paper, one-gpu (the default, given data), two-cores, demo or a YAML file"
    )
    parser.add_argument(
        "--data", type=Path, default=Path("data"), metavar="DIR", help="holds the recipe's corpora"
    )
    options.add_data_options(parser)
    parser.add_argument("--systems", nargs="+", metavar="NAME", help="in place of the recipe's")
    parser.add_argument("--seeds", nargs="+", type=int, metavar="N", help="in place of the recipe's")


def sweep(args: argparse.Namespace) -> None:
    """Search fine-tuning settings against dev BLEU, on Ray Tune. Run it again to resume."""
    from cpcc_platform.search_space import PAPER_SPACE, parse_space
    from cpcc_platform.storage import resolve_root
    from cpcc_platform.sweep_plans import plan_sweep

    root, space = resolve_root(args.root), parse_space(args.vary or PAPER_SPACE, grid=not args.optuna)
    plan = plan_sweep(options.config_from(args), root, args.name, space, args.optuna)

    from cpcc_platform import cluster, resources, sweeps, tracking

    with cluster.connect():
        share = resources.Share.of_cluster(args.workers)
        print(sweeps.run_sweep(plan, share, tracking.Tracking(root)))
    print(f"\nTo use the best: cpcc finetune --recipe {plan.location / 'best.yaml'}")


def reproduce(args: argparse.Namespace) -> None:
    """Train and compare every system, and write the paper's tables. Run it again to resume."""
    from dataclasses import asdict

    from cpcc.data import sample
    from cpcc.evaluation.coherence import require_gensim
    from cpcc_platform import settings
    from cpcc_platform.storage import digest, resolve_root
    from cpcc_platform.study_plans import StudyConfig, plan_study, read_study

    recipe = args.recipe or ("one-gpu" if args.train else "demo")
    root, study, given = resolve_root(args.root), read_study(recipe), vars(args)
    changes = {name: given[name] for name in ("systems", "seeds") if given[name]}
    own = {name: given[name] for name in sample.SampleFiles._fields if given[name]}
    if not (own or study.corpora):
        own = {name: str(path) for name, path in sample.files()._asdict().items()}
    if own:
        changes["corpora"] = [own | {"ablations": any(corpus.ablations for corpus in study.corpora)}]
    study = settings.build(StudyConfig, study.model_dump() | changes)
    flags = {f"data.{name}": given[name] for name in ("languages", "columns") if given[name]}
    values = settings.parse_assignments(args.set) | settings.flatten(flags)
    recipes = plan_study(study, values, Path() if own else args.data, root)
    require_gensim()

    from cpcc_platform import cluster, resources, studies, tracking
    from dashboards.charts import kl_chart
    from dashboards.studies import study_page

    with cluster.connect():
        share, tracker = resources.Share.of_cluster(args.workers), tracking.Tracking(root)
        findings = [studies.run_study(experiments, share, tracker) for experiments in recipes]
    runs = [
        pair[0].name for experiments in recipes for e in experiments for s in e.systems.values() for pair in s
    ]
    folder = root / f"study-{Path(recipe).stem}-{digest(runs, study)[:8]}"
    pages = []
    for number, found in enumerate(findings, 1):
        pages.append(study_page(found, study.beside_paper and not own, f"kl-{number}.png"))
        if found.kl:
            (folder / f"kl-{number}.png").write_bytes(kl_chart(found.kl))
    page = "\n\n".join(pages)
    (folder / "results.md").write_bytes(f"{page}\n".encode())
    (folder / "results.json").write_bytes(
        json.dumps([asdict(found) for found in findings], indent=2).encode()
    )
    print(page)
    log.info("The tables are in %s", folder / "results.md")
