"""The `regcore` command: starts the app, passing on Streamlit's flags such as --server.port."""

import os
import subprocess
import sys

from regcore.folders import APP_FOLDER


def main() -> None:
    # -P keeps files in the user's folder, such as a streamlit.py or pages/, from shadowing ours.
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(APP_FOLDER / "app.py"), *sys.argv[1:]]
    if os.name == "posix":
        # With an arena per thread, glibc holds on to much of a freed upload.
        os.environ.setdefault("MALLOC_ARENA_MAX", "1")
        # Becoming the server lets a service manager's signals reach it.
        os.execv(sys.executable, command)
    sys.exit(subprocess.call(command))
