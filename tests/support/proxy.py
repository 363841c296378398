"""nginx with deploy/nginx.conf, changed only in its addresses and directory, and a DNS server."""

import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from dnslib import RCODE, RR, A
from dnslib.server import DNSLogger, DNSServer

from tests.support.deployment import IS_ROOT, ROOT, run_command
from tests.support.programs import find_program, skip_outside_ci
from tests.support.servers import find_free_port, start_process, start_server, wait_until

MIN_NGINX_VERSION = (1, 27, 3)


class Proxy:
    """nginx's address, and a mock of Docker's DNS, which resolves `api` to each replica."""

    def __init__(self):
        self.address, self.replica_port = f"127.0.0.1:{find_free_port()}", find_free_port()
        self.url = f"http://{self.address}"
        self.replica_addresses = []
        self.lookup_count = 0

    def resolve(self, request, _):
        """dnslib's resolver interface."""
        response = request.reply()
        for address in self.replica_addresses:
            response.add_answer(RR("api", rdata=A(address), ttl=600))
        response.header.rcode = RCODE.NOERROR if response.rr else RCODE.NXDOMAIN
        self.lookup_count += 1
        return response

    def publish_addresses(self, *addresses):
        """Change the DNS records, and wait until nginx has applied them."""
        self.replica_addresses, initial_count = addresses, self.lookup_count
        wait_until(lambda: self.lookup_count > initial_count + 1)

    def start_replica(self, address):
        """Start a service on the port that all replicas share."""
        try:
            socket.create_server((address, 0)).close()
        except OSError:
            skip_outside_ci(f"this machine's loopback interface lacks {address}")
        script = f'exec "$0" -m fibrecast "$@" --port {self.replica_port}'
        return start_server(command=["sh", "-c", script, sys.executable], host=address)

    @contextmanager
    def start_unresponsive_replica(self, address):
        """Listen with a full accept queue, so that Linux drops further connection attempts."""
        with (
            socket.create_server((address, self.replica_port), backlog=0) as listener,
            socket.create_connection(listener.getsockname()),
        ):
            yield


@contextmanager
def start_proxy():
    nginx, proxy = _find_nginx(), Proxy()
    dns = DNSServer(proxy, "127.0.0.1", 0, logger=DNSLogger(logf=lambda _: None))
    with TemporaryDirectory() as directory, dns.server:
        Path(directory).chmod(0o755)  # Under root, nginx's workers run as another user.
        text = (ROOT / "deploy/nginx.conf").read_text()
        for original, replacement in {
            "/tmp/": f"{directory}/",
            "127.0.0.11:53": f"127.0.0.1:{dns.server.server_address[1]}",
            "api:8000": f"api:{proxy.replica_port}",
            "listen 8080": f"listen {proxy.address}",
        }.items():
            assert original in text
            text = text.replace(original, replacement)
        (config := Path(directory, "nginx.conf")).write_text(text)
        directives = "daemon off;"
        if IS_ROOT:  # nginx then defaults to a group named nobody, which Debian lacks.
            directives += f" user nobody {run_command('id', '-gn', 'nobody')};"
        dns.start_thread()
        try:
            with start_process(nginx, "-e", "stderr", "-c", config, "-g", directives) as process:
                wait_until(lambda: proxy.lookup_count or process.poll() is not None)
                assert process.poll() is None
                yield proxy
        finally:
            dns.stop()


def _find_nginx():
    banner = subprocess.run([nginx := find_program("nginx"), "-v"], capture_output=True, text=True)
    version = re.search(r"\d+\.\d+\.\d+", banner.stderr)[0]
    if tuple(map(int, version.split("."))) < MIN_NGINX_VERSION:
        skip_outside_ci(f"nginx {version} lacks `resolve`; conda-forge has a newer release")
    return nginx
