-- Compressing a result folder takes most of the time of storing it, and saves little beside the calls.
alter table files alter content set storage external;
