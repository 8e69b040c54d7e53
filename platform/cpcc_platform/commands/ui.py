import argparse
import os
import sys

from cpcc.errors import CpccError
from cpcc_platform.commands import Commands, add_command


def register(commands: Commands) -> None:
    parser = add_command(commands, ui)
    parser.add_argument(
        "--root", help="the folder or URI of the results (default: CPCC_ROOT, or ~/cpcc-runs)"
    )


def ui(args: argparse.Namespace) -> None:
    """Compare runs in MLflow's UI, served on loopback until Ctrl-C.

    If MLFLOW_TRACKING_URI names a server, this prints the link to the runs there.
    """
    from cpcc_platform.ports import LOOPBACK, free_port
    from cpcc_platform.storage import redact, resolve_root
    from cpcc_platform.tracking import Tracking

    tracking = Tracking(resolve_root(args.root))
    if tracking.is_empty():
        raise CpccError(f"{tracking.root} holds no tracked runs. Give the --root that the job had.")
    if not tracking.ensure():
        raise CpccError("MLflow is unavailable. Check MLFLOW_TRACKING_URI, or unset it.")
    page = f"#/experiments/{tracking.store().experiment_id}/runs?workflowType=machine_learning"
    if tracking.is_server:
        print(f"{redact(tracking.uri).rstrip('/')}/{page}")
        return
    port = free_port(LOOPBACK, 5000)
    print(f"In a few seconds, open http://{LOOPBACK}:{port}/{page}", flush=True)
    # The environment keeps a database password out of the process list.
    os.environ.update(MLFLOW_BACKEND_STORE_URI=tracking.uri, MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false")
    flags = [f"--host={LOOPBACK}", f"--port={port}", "--workers=1", "--uvicorn-opts=--log-level=warning"]
    os.execv(sys.executable, [sys.executable, "-m", "mlflow", "server", *flags])
