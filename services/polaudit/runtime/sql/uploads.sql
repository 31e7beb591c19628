-- name: put_upload!
insert into uploads (reference, content) values (:reference, :content)
on conflict (reference) do update set expires_at = default;

-- name: expire_uploads!
delete from uploads where expires_at < now();
