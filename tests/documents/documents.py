from lodlink.documents.readers.files import list_files, read_file
from lodlink.documents.records import ReadOptions


def read_documents(*paths, options=ReadOptions()):  # noqa: B008
    """Yield the documents of files and folders. The first bad record raises its error."""
    for file in list_files(paths, options):
        yield from (record.document() for record in read_file(file, options))
