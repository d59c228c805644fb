"""Reads networks as people keep them: tables, workbooks, GraphML, several kinds of JSON, networkx graphs."""
