"""The private server's life, jobs, interrupts, and servers elsewhere."""

import os
import pty
import re
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import BINARY, ENDLESS, HILL, ROOT, assert_same, python

import grnforge
from grnforge._private import private_server
from grnforge.gateway.v1.gateway_pb2 import ListDatasetsRequest
from grnforge.gateway.v1.gateway_pb2_grpc import GatewayServiceStub

EXPRESSION = HILL / "expression.tsv"


@pytest.fixture
def nobody():
    """An address of ours that refuses connections."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{bound.getsockname()[1]}"


def assert_empty(server):
    assert grnforge.jobs(server).empty
    with server.connect() as channel:
        assert not GatewayServiceStub(channel).ListDatasets(ListDatasetsRequest()).datasets


def test_private_server_needs_its_token():
    with pytest.raises(grnforge.AccessError) as raised:
        grnforge.methods(private_server(()).address)
    assert raised.value.reason == "UNAUTHENTICATED"


def test_nothing_stays_behind(hill, tmp_path):
    server = grnforge.Server(work_dir=tmp_path)
    grnforge.infer(hill.rename(index=str), method="ridge", server=server)
    grnforge.check(hill, server=server)
    with pytest.raises(grnforge.InputError):
        grnforge.infer(hill, method="none such", server=server)
    assert_empty(server)
    grnforge.shutdown()
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_jobs(hill, tfs, ridge):
    slow, quick = grnforge.submit(hill, **ENDLESS), grnforge.submit(hill, regulators=tfs, method="ridge")
    assert slow.state == "running"
    slow.cancel()
    with pytest.raises(grnforge.CancelledError):
        slow.result()
    assert_same(grnforge.Job(quick.name).result(top=5).edges, ridge[:5])
    listed = grnforge.jobs()
    assert listed[["name", "state"]].to_numpy().tolist() == [[quick.name, "succeeded"], [slow.name, "cancelled"]]
    slow.delete()
    quick.delete()
    with pytest.raises(grnforge.NotFoundError):
        quick.wait()


def test_threads_share_a_server(hill, tfs, ridge):
    with ThreadPoolExecutor(4) as pool:
        for edges in pool.map(lambda _: grnforge.infer(hill, regulators=tfs, method="ridge"), range(4)):
            assert_same(edges, ridge)


def test_a_killed_server_is_reported_and_replaced(hill, tmp_path):
    process = private_server((f"--data={tmp_path}",))._process
    with pytest.raises(grnforge.UnavailableError, match="was killed"):
        grnforge.infer(hill, work_dir=tmp_path, progress=lambda _: process.kill(), **ENDLESS)
    assert len(grnforge.infer(hill, work_dir=tmp_path, method="ridge", top=3)) == 3
    with pytest.raises(grnforge.UnavailableError, match="threads"):
        grnforge.infer(hill, threads=-1)


def test_a_shutdown_during_a_call(hill):
    with pytest.raises(grnforge.UnavailableError, match="shut down"):
        grnforge.infer(hill, progress=lambda _: grnforge.shutdown(), **ENDLESS)


def test_ctrl_c_in_a_terminal_cancels_the_job_and_spares_the_server():
    code = f"""
import signal, sys, grnforge
signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background inherits it as ignored.
kept = grnforge.submit(sys.argv[1], method="ridge")
try:
    grnforge.infer(sys.argv[1], **{ENDLESS})
except KeyboardInterrupt:
    print(grnforge.jobs().name.tolist() == [kept.name], len(kept.result(top=3, progress=False).edges))
"""
    screen, terminal = pty.openpty()
    env = os.environ | {"TQDM_NCOLS": "80", "TQDM_NROWS": "24"}
    with python(code, EXPRESSION, stdout=subprocess.PIPE, stderr=terminal, start_new_session=True, env=env) as p:
        os.close(terminal)
        shown = b""
        while b"%|" not in shown:
            shown += os.read(screen, 1000)
        time.sleep(0.2)
        os.killpg(p.pid, signal.SIGINT)
        assert p.stdout.read() == "True 3\n"
    os.close(screen)


def test_fork_a_proxy_and_the_end_of_a_killed_interpreter(tmp_path, nobody):
    code = """
import multiprocessing, os, sys, grnforge
def edges(top):
    return len(grnforge.infer(sys.argv[1], method="ridge", top=top, work_dir=sys.argv[2], progress=False))
edges(1)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map_async(edges, [2]).get(60), edges(3), flush=True)
if os.fork():
    os.kill(os.getpid(), 9)
sys.stdin.read()
"""
    env = os.environ | {"grpc_proxy": f"http://{nobody}", "no_proxy": "", "no_grpc_proxy": ""}
    with python(code, EXPRESSION, tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as p:
        assert p.stdout.readline() == "[2] 3\n"
        assert p.wait() == -9
        deadline = time.monotonic() + 60
        while any(files for _, _, files in os.walk(tmp_path)):
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_progress_in_a_notebook():
    pytest.importorskip("ipywidgets")
    from jupyter_client.manager import run_kernel

    messages = []
    with run_kernel() as kernel:
        code = f"import grnforge; grnforge.infer({str(EXPRESSION)!r}, method='ridge')"
        reply = kernel.execute_interactive(code, output_hook=messages.append, timeout=120)
    assert reply["content"]["status"] == "ok"
    shown = [message["content"]["data"] for message in messages if message["msg_type"] == "display_data"]
    assert "application/vnd.jupyter.widget-view+json" in shown[0]


class Remote:
    """A server with TLS and tokens, which can be killed and started again."""

    def __init__(self, folder):
        self.folder, self.address, secrets = folder, "127.0.0.1:0", folder / "secrets"
        subprocess.run(ROOT / "deploy" / "secrets.sh", env=os.environ | {"SECRETS": str(secrets)}, check=True)
        self.ca, self.token = secrets / "ca.pem", (secrets / "tokens").read_text().split()[1]
        self.start()

    def start(self):
        tls = ["--tls-cert=secrets/gateway.pem", "--tls-key=secrets/gateway.key", "--tokens=secrets/tokens"]
        command = [BINARY, "serve", "--listen", self.address, "--data=data", "--threads=1", *tls]
        self.process = subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True)
        self.address = next(found[1] for line in self.process.stderr if (found := re.search(r"address=(\S+)", line)))

    def kill(self):
        with self.process:
            self.process.kill()


@pytest.fixture
def remote(tmp_path):
    server = Remote(tmp_path)
    yield server
    server.kill()


def test_tls_tokens_and_several_gateways(remote, nobody, hill, tfs, ridge, monkeypatch):
    with pytest.raises(grnforge.UnavailableError, match=f"cannot reach the server at {nobody}"):
        grnforge.infer(hill, server=nobody)
    with pytest.raises(grnforge.UnavailableError):
        grnforge.Job("abc", nobody).wait()
    with pytest.raises(grnforge.UnavailableError, match=r"(?i)handshake|certificate"):
        grnforge.methods(grnforge.Server(f"https://{remote.address}", token=remote.token))
    with pytest.raises(grnforge.AccessError):
        grnforge.methods(grnforge.Server(remote.address, ca=remote.ca))
    monkeypatch.setenv("GRNFORGE_SERVER", f"{nobody}, {remote.address}")
    monkeypatch.setenv("GRNFORGE_TOKEN", remote.token)
    monkeypatch.setenv("GRNFORGE_CA", str(remote.ca))
    assert_same(grnforge.infer(hill, regulators=tfs, method="ridge"), ridge)
    assert_empty(grnforge.Server(remote.address))


def test_a_watch_outlasts_a_restart(remote, hill):
    server, restarts = grnforge.Server(remote.address, token=remote.token, ca=remote.ca), []

    def restart(_):
        if not restarts:
            remote.kill()
            restarts.append(pool.submit(lambda: (time.sleep(0.4), remote.start())))

    arguments = {"method": "genie3", "options": {"genie3.trees": 50}}
    with ThreadPoolExecutor(1) as pool:
        edges = grnforge.infer(hill, server=server, progress=restart, **arguments)
    assert_same(edges, grnforge.infer(hill, **arguments))


def test_tls_is_chosen_off_loopback():
    assert grnforge.Server("grn.example:7465")._secure
    assert grnforge.Server("localhost:1,192.0.2.1:1")._secure
    assert not grnforge.Server("http://localhost:1/,[::1]:1")._secure
