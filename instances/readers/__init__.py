"""Reads networks as people keep them: tables, GraphML, node-link and meshviewer JSON, networkx graphs."""
