"""The admin as a whole: its dashboard, its sidebar and the roles of staff."""
