"""The playground: a local server whose pages ask the library's own generators for their steps.

`app` has the routes, `experiments` a class for each page, and `static` the pages, which only draw.
"""
