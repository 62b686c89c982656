"""From the text of a rule file to its typed model. Knows nothing of search."""
