alter table work add open_calls integer;  -- of a leased row: those that are sent and not yet stored
