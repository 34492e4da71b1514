from typing import Any

from corpus.command import LibraryCommand
from search import index


class Command(LibraryCommand):
    help = "Rebuild the search indexes from the database. No model is run."

    def handle(self, *args: Any, **options: Any) -> None:
        snapshot = index.rebuild()
        papers, vectors = snapshot.words.size, snapshot.vectors.size if snapshot.vectors else 0
        if options["json"]:
            self.print_json({"papers": papers, "vectors": vectors})
        else:
            self.stdout.write(f"Indexed {papers:,} papers and {vectors:,} vectors.")
