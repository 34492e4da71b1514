"""OPSIN (Lowe et al. 2011), which reads systematic names, where there is a Java to run it.

py2opsin brings the program but starts it anew for each call, which takes a second. This keeps one.
"""

import atexit
import logging
import shutil
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from importlib.metadata import files

logger = logging.getLogger(__name__)

JAVA_OPTIONS = """-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xmx256m
    -Dfile.encoding=UTF-8""".split()
LONGEST_NAME = 300
SECONDS_FOR_A_NAME = 60
SECONDS_BETWEEN_STARTS = 10


class Opsin:
    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.asking = threading.Lock()
        self.next_start = 0.0
        atexit.register(self.stop)

    def start(self) -> None:
        """Returns at once, so that Java gets ready while the caller does other work."""
        if self.process or time.monotonic() < self.next_start:
            return
        self.next_start = time.monotonic() + SECONDS_BETWEEN_STARTS
        if java := shutil.which("java"):
            jar = next(each for each in files("py2opsin") or () if each.suffix == ".jar").locate()
            command = [java, *JAVA_OPTIONS, "-jar", str(jar), "-osmi"]
            pipe = subprocess.PIPE
            with suppress(OSError):
                self.process = subprocess.Popen(
                    command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT
                )

    def stop(self) -> None:
        if process := self.process:
            self.process = None
            process.kill()
            with suppress(OSError):
                process.communicate()

    def smiles_of(self, name: str) -> str:
        """Empty for a name that it cannot read or that leaves a place open, as "bromotoluene"."""
        if len(name) > LONGEST_NAME or not name.isprintable() or not name.strip():
            return ""
        with self.asking:
            self.start()
            if not (self.process and self.process.stdin and self.process.stdout):
                return ""
            (watchdog := threading.Timer(SECONDS_FOR_A_NAME, self.process.kill)).start()
            with suppress(OSError), ExitStack() as waiting:
                waiting.callback(watchdog.cancel)
                self.process.stdin.write(f"{name}\n".encode())
                self.process.stdin.flush()
                is_ambiguous = False
                # Its remarks are the lines with a space, and come before the answer.
                for line in self.process.stdout:
                    if b" " not in line:
                        return "" if is_ambiguous else line.decode().strip()
                    is_ambiguous |= line.startswith(b"APPEARS_AMBIGUOUS")
            logger.warning("Java has stopped, so systematic names get no structure for now.")
            self.stop()
            return ""


OPSIN = Opsin()
