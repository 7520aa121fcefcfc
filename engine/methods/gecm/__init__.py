"""GECM: clusters grow from the densest cells, and then take in border points one by one."""
