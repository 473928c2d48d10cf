"""Database servers of a test's own, on loopback, from the programs that `.ci/servers install` provides."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg
import pytest
import redis

from askonce._stores.opensearch.options import OpenSearchOptions
from askonce._stores.remote.address import StoreUrl
from tests.support.ft_double import running_ft_double
from tests.support.servers import free_port, unavailable
from tests.support.waiting import until

PATIENT = "timeout=60"  # a busy machine must not look like a failed server
_STARTED = pytest.StashKey[dict]()


def server_url(config, name):
    """The URL in ASKONCE_TEST_<NAME>, or that of a server that lasts for the session."""
    variable = f"ASKONCE_TEST_{name.upper()}"
    started = config.stash.setdefault(_STARTED, {})
    if not (url := os.environ.get(variable) or started.get(name)):
        starters = {"redis_cluster": redis_cluster, "redis_tls": redis_tls, "redis_ft": ft_cluster}
        if name not in starters:
            unavailable(f"Set {variable} to a server's URL; .ci/servers starts one")
        stack = ExitStack()
        config.add_cleanup(stack.close)
        url = started[name] = stack.enter_context(starters[name]()).url
    return url if "timeout=" in url else with_options(url, PATIENT)


def with_options(url, options):
    return f"{url}{'&' if '?' in url else '?'}{options}"


def program(package, name):
    path = Path(os.environ.get("ASKONCE_CI_CACHE", "/nonexistent"), package, "bin", name)
    return path if path.exists() else unavailable(f'No {name}: run .ci/servers install; eval "$(.ci/servers start)"')


class Server:
    def __init__(self, url, command, answers, crash=signal.SIGKILL, **popen):
        self.url, self._command, self._answers, self._crash, self._popen = url, command, answers, crash, popen

    def start(self):
        command = list(map(str, self._command))
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **self._popen)
        until(lambda: self._process.poll() is not None or self._answers())
        assert self._process.poll() is None, f"{command} ended"

    def kill(self):
        self._process.send_signal(self._crash)
        self._process.wait(60)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()


def _output(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options).stdout


def certificate(folder):
    """Self-signed, for 127.0.0.1 alone."""
    cert, key = Path(folder, "cert.pem"), Path(folder, "key.pem")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext"
    _output(program("redis", "openssl"), *request.split(), "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key)
    return cert, key


@contextmanager
def redis_server(*arguments, package="redis"):
    executable, cli, port = program(package, f"{package}-server"), program("redis", "redis-cli"), free_port()

    def command(*words):
        return _output(cli, "-p", port, *words).strip()

    with tempfile.TemporaryDirectory() as folder:
        line = [executable, "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", folder, *arguments]
        with Server(f"{package}://127.0.0.1:{port}", line, lambda: command("ping")[:4] in ("PONG", "NOAU")) as server:
            server.port, server.command = port, command
            yield server


@contextmanager
def redis_tls():
    with tempfile.TemporaryDirectory() as folder:
        (cert, key), port = certificate(folder), free_port()
        files = ("--tls-cert-file", cert, "--tls-key-file", key, "--tls-auth-clients", "no")
        with redis_server("--tls-port", port, *files, "--requirepass", "p@ss/word") as server:
            server.url = f"rediss://:p%40ss%2Fword@127.0.0.1:{port}?ssl_ca_certs={cert}"
            yield server


class Cluster:
    def __init__(self, nodes):
        self.nodes, self.url = nodes, nodes[0].url

    def owner(self, namespace):
        return next(node for node in self.nodes if "MOVED" not in node.command("exists", f"{{{namespace}}}"))

    @contextmanager
    def standby_for(self, owner):
        with cluster_node("--cluster-node-timeout", 1500) as standby:
            follow = ("--cluster-slave", "--cluster-master-id", owner.command("cluster", "myid"))
            owner.command("config", "set", "repl-diskless-sync-delay", 0)
            owner.command("--cluster", "add-node", f"127.0.0.1:{standby.port}", f"127.0.0.1:{owner.port}", *follow)
            until(lambda: all("slave" in node.command("cluster", "nodes") for node in self.nodes))
            yield standby

    def wait(self):
        until(lambda: all("cluster_state:ok" in node.command("cluster", "info") for node in self.nodes))


def cluster_node(*arguments):
    return redis_server("--cluster-enabled", "yes", "--cluster-port", free_port(), *arguments)


@contextmanager
def redis_cluster(*arguments):
    with ExitStack() as stack:
        nodes = [stack.enter_context(cluster_node(*arguments)) for _ in range(3)]
        nodes[0].command("--cluster", "create", *(f"127.0.0.1:{node.port}" for node in nodes), "--cluster-yes")
        cluster = Cluster(nodes)
        cluster.wait()
        yield cluster


@contextmanager
def valkey_behind_ft_double(*arguments):
    with redis_server(*arguments, package="valkey") as valkey, running_ft_double(valkey.port) as double:
        double.valkey = valkey
        yield double


@contextmanager
def ft_cluster():
    """One shard in cluster mode, as MemoryDB has it."""
    with valkey_behind_ft_double("--cluster-enabled", "yes", "--cluster-port", free_port()) as double:
        announced = ("cluster-announce-ip", "127.0.0.1", "cluster-announce-port", double.server_address[1])
        double.valkey.command("config", "set", *announced)
        double.valkey.command("cluster", "addslotsrange", 0, 16383)
        Cluster([double.valkey]).wait()
        yield double


@contextmanager
def postgres_server():
    """With TLS on offer. `cert` names its certificate."""
    initdb, port = program("postgres", "initdb"), free_port()
    with tempfile.TemporaryDirectory() as folder:
        cert, key = certificate(folder)
        key.chmod(0o600)
        owner = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            owner["user"] = "nobody"
            for path in (folder, key):
                shutil.chown(path, "nobody")
        _output(initdb, "-D", f"{folder}/db", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-sync", **owner)
        line = [initdb.with_name("postgres"), "-D", f"{folder}/db", "-h", "127.0.0.1", "-p", port, "-k", "", "-F", "-l"]
        line += [f"--ssl_cert_file={cert}", f"--ssl_key_file={key}"]
        ready = (initdb.with_name("pg_isready"), "-h", "127.0.0.1", "-p", port)
        url = f"postgresql://test@127.0.0.1:{port}/postgres"
        # SIGQUIT ends every process at once, and the next start recovers as after a crash.
        with Server(url, line, lambda: "accepting" in _output(*ready), signal.SIGQUIT, **owner) as server:
            server.cert = cert
            yield server


def stored_bytes(url, namespace, otherwise):
    """All that a store holds, read without askonce: a file's bytes, or every row, key or document of a server."""
    if "://" not in url:
        # Another process reads them, since closing a descriptor here would drop SQLite's locks.
        files = [path for path in Path(url).parent.rglob("*") if path.is_file()]
        return subprocess.run(["cat", *files], capture_output=True, check=True).stdout
    if url.startswith("postgres"):
        with psycopg.connect(url.replace("timeout=", "connect_timeout="), prepare_threshold=None) as connection:
            tables = connection.execute("SELECT tablename FROM pg_tables WHERE tablename ^@ 'askonce'").fetchall()
            return repr([connection.execute(f"TABLE {table}").fetchall() for (table,) in tables]).encode()
    if url.startswith("opensearch"):
        client = OpenSearchOptions(StoreUrl(url)).client()
        found = client.search(index="askonce-*", q=f"namespace:{namespace}", size=10_000)
        return f"{found}{otherwise}".encode()  # `otherwise` has what is stored in base64
    if url.startswith("redis://"):
        with redis.from_url(url.partition("?")[0]) as client:
            read = {b"hash": client.hgetall, b"zset": lambda key: client.zrange(key, 0, -1)}
            if values := [(key, read.get(client.type(key), client.dump)(key)) for key in client.keys(f"*{namespace}*")]:
                return repr(values).encode()
    return otherwise.encode()
