"""The `litrec` command. Django is imported only once there is something to do."""

import gc
import io
import os
import signal
import sys

COMMANDS = {
    "serve": "run the site and its worker; import any files given",
    "import": "add files to a corpus: PubMed XML, RIS, .nbib, BibTeX, CSV and more",
    "pubmed": "fetch a query or a list from PubMed, follow it, or load the baseline",
    "imports": "list, cancel, retry or undo imports",
    "corpus": "create, rename, share, archive or delete corpora; add or remove papers",
    "paper": "correct a paper, or decide on duplicates",
    "names": "add a synonym or block a false match, for the whole site",
    "search": "search by plain words, a Boolean query or a strategy",
    "similar": "list the papers most like given papers, or like an abstract",
    "compounds": "find papers by compound, reactant group or reaction",
    "recommend": "recommend papers from those that you like, and say why",
    "digests": "send the e-mail digests that are due",
    "simulate": "screen a labelled review, and report how soon its includes are found",
    "annotate": "find the entities and relations in any text, as PubTator or BioC JSON",
    "export": "write papers as RIS, .nbib, BibTeX, CSV or JSON Lines",
    "status": "show the corpora, the models and each stage's progress",
    "setup": "download the vocabularies and models now, or change them",
    "reindex": "rebuild the search indexes from the database",
    "invite": "print a one-time link that makes an account",
    "backup": "write the whole library to one file, even while it runs",
    "restore": "fill a library from a backup",
    "worker": "run Celery workers without the site",
    "scheduler": "run the scheduler alone",
}
USAGE = "\n".join(
    [
        "usage: litrec COMMAND [options]",
        "",
        "A self-hosted workbench for the biomedical literature. Start with: litrec serve",
        "",
        "commands:",
        *(f"  {name:9} {summary}" for name, summary in COMMANDS.items()),
        "",
        "`litrec COMMAND --help` lists a command's options.",
    ]
)
# These of Django's commands read or write accounts, and so need the database to be there.
ACCOUNT_COMMANDS = {"createsuperuser", "changepassword"}


def run(arguments: list[str]) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "litrec.settings"
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line, get_commands
    from django.db import Error

    name = arguments[0]
    try:
        django.setup()
        if name not in get_commands():
            sys.exit(f"litrec: there is no command “{name}”. See litrec --help.")
        if name in {*COMMANDS, *ACCOUNT_COMMANDS} and not {"-h", "--help"} & {*arguments}:
            from litrec.library import ready_database

            ready_database()
        execute_from_command_line(["litrec", *arguments])
    except BrokenPipeError:
        raise
    except Error as error:
        cause = str(error).partition("\n")[0]
        sys.exit(f"litrec: the database cannot be used: {cause}")
    except (ImproperlyConfigured, OSError) as error:
        sys.exit(f"litrec: {error}")


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or arguments[0] in ("-h", "--help", "help"):
        print(USAGE)
        return
    if arguments[0] == "--version":
        from importlib.metadata import version

        print(f"litrec {version('litrec')}")
        return
    for argument in arguments:
        if argument != argument.encode(errors="replace").decode():
            sys.exit(f"litrec: the argument {argument!a} is not valid text.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    # Batches hold many young objects, which the default setting would scan again and again.
    gc.set_threshold(50_000, 20, 20)
    # A shell starts background jobs with Ctrl-C ignored.
    for each in (signal.SIGINT, signal.SIGTERM):
        signal.signal(each, signal.default_int_handler)
    try:
        run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        if arguments[0] in ("import", "pubmed"):
            print("\nStopped. What is stored stays; run it again to go on.", file=sys.stderr)
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
