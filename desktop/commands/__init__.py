"""What the File and Edit menus do."""
