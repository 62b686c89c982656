"""A rule file's data: the files that it reads, the functions that take texts apart, and where each part came from."""
