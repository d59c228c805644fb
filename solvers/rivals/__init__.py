"""The field's own methods, as rivals of clique-cg in the open track."""
