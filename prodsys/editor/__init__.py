"""What an editor needs to know of a rule file. The language server and the playground both ask here.

`text` converts positions, `workspace` holds the open files, and `index` finds what each name refers to. `diagnostics`,
`hover`, `completion`, `rename`, `outline` and `colouring` are the services. `server` offers them over the Language
Server Protocol, and `playground` to the worker in a browser.
"""
