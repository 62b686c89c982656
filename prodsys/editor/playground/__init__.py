"""The Python side of the playground. Its page only shows and asks, and these modules answer, in plain data.

`project` holds the files, `editing` the editor's services, `playing`, `searching` and `consulting` the panels, and
`catalog` what is known before Python has started. `requests` is the one way in.
"""
