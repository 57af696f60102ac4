"""Redis and PostgreSQL over TLS, with a certificate for the name localhost that no system trusts."""

import shutil
import signal
import subprocess
from pathlib import Path

import psycopg
import pytest
from kombu import Connection
from kombu.exceptions import OperationalError

from parlascope.tls import verified_postgres_options, verified_redis_url
from tests import servers
from tests.deployment.conftest import Installation


@pytest.fixture
def certificate(tmp_path):
    """One file with the certificate and its key."""
    file = tmp_path / "localhost.pem"
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "-"]
    file.write_bytes(
        subprocess.run(["openssl", "req", "-x509", *key, *subject], check=True, capture_output=True).stdout
    )
    return file


@pytest.fixture
def redis_port(certificate):
    if not servers.REDIS:
        pytest.skip("Redis is not installed")
    port = str(servers.free_port())
    tls = ["--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", certificate]
    arguments = [servers.REDIS, "--port", "0", "--bind", "127.0.0.1", "--save", "", "--tls-auth-clients", "no", *tls]
    ping = ["redis-cli", "--tls", "--cacert", certificate, "-p", port, "ping"]
    with servers.Service("", arguments, ping, signal.SIGKILL).running():
        yield port


def reach_redis(url):
    with Connection(verified_redis_url(url)) as broker:
        return broker.ensure_connection(max_retries=0).default_channel.client.ping()


def test_redis_needs_a_trusted_certificate_for_its_own_name(redis_port, certificate):
    assert reach_redis(f"rediss://localhost:{redis_port}/0?ssl_ca_certs={certificate}")
    with pytest.raises(OperationalError, match="certificate verify failed"):
        reach_redis(f"rediss://localhost:{redis_port}/0")
    with pytest.raises(OperationalError, match="mismatch"):
        reach_redis(f"rediss://127.0.0.1:{redis_port}/0?ssl_ca_certs={certificate}")


def test_postgresql_needs_a_trusted_certificate_for_its_own_name(postgres, certificate):
    with psycopg.connect(postgres.url, autocommit=True) as database:
        [folder] = database.execute("SHOW data_directory").fetchone()
        for name in ("server.crt", "server.key"):
            copy = Path(shutil.copy(certificate, f"{folder}/{name}"))
            copy.chmod(0o600)
            shutil.chown(copy, Path(folder).owner())
        database.execute("ALTER SYSTEM SET ssl = on")
    postgres.stop()
    postgres.start()

    def is_encrypted(host, **options):
        options = verified_postgres_options({"sslmode": "require", **options})
        with psycopg.connect(postgres.url, host=host, **options) as database:
            return database.pgconn.ssl_in_use

    assert is_encrypted("localhost", sslrootcert=str(certificate))
    with pytest.raises(psycopg.OperationalError, match="does not match host name"):
        is_encrypted("127.0.0.1", sslrootcert=str(certificate))
    untrusted = Installation(certificate.parent / "home", DATABASE_URL=f"{postgres.url}?sslmode=require")
    assert "certificate verify failed" in untrusted("user", "list", fails=True)


def test_the_doctor_names_an_untrusted_certificate_of_redis(redis_port, tmp_path):
    installation = Installation(tmp_path / "home", REDIS_URL=f"rediss://localhost:{redis_port}")
    checks = {each["check"]: each["message"] for each in installation("doctor", "--json", fails=True)}
    assert "certificate verify failed" in checks["Broker"]
