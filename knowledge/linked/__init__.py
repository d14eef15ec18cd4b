"""Tables that use other tables. Their consultations are composed into one."""
