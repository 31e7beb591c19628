"""The report on models beside reference groups. No group has a colour of its own."""
