/**
 * The SQL that returns a database to a checkpoint, at a cost that depends on the rows written and not on its size.
 *
 * Triggers log each row that is added (+1, with its place) or removed (-1); an update is one of each. To undo the log
 * is to delete what is at those places, and to insert every row whose sum is then negative. A checkpoint is the sum
 * of all changes since tracking began, so any one can be reached from any other.
 */

/** A row's text must mean the same in the service's sessions as in ours. */
const TEXT_FORMAT = `
  set search_path = pg_catalog set datestyle = 'ISO, MDY' set intervalstyle = postgres set timezone = 'UTC'
  set extra_float_digits = 3 set bytea_output = hex`;

const IS_USERS = `relpersistence <> 't' and relnamespace not in
  ('pg_catalog'::regnamespace, 'information_schema'::regnamespace, '_inquest'::regnamespace)`;

export const INSTALL = `
create schema _inquest;
create unlogged table _inquest.log (rel oid, place tid, line text, n int);
create unlogged table _inquest.changes (checkpoint int, rel oid, line text, n int);
create index on _inquest.changes (checkpoint);
create unlogged table _inquest.sequences (checkpoint int, rel oid, value bigint, called boolean);
create index on _inquest.sequences (checkpoint);
create unlogged table _inquest.tables (rel oid primary key, shape text, original boolean, spoilt boolean default false);

create function _inquest.log_row() returns trigger language plpgsql security definer ${TEXT_FORMAT} as $$ begin
  if tg_op = 'TRUNCATE' then
    execute format('insert into _inquest.log select $1, null, (_row.*)::text, -1 from only %s _row', tg_relid::regclass)
      using tg_relid;
  end if;
  if tg_op in ('UPDATE', 'DELETE') then insert into _inquest.log values (tg_relid, null, old::text, -1); end if;
  if tg_op in ('UPDATE', 'INSERT') then insert into _inquest.log values (tg_relid, new.ctid, new::text, 1); end if;
  return null;
end $$;

create function _inquest.shape(rel oid) returns text language sql as $$
  select string_agg(attnum || ':' || atttypid, ',' order by attnum)
  from pg_attribute where attrelid = rel and attnum > 0 and not attisdropped $$;

-- A table that is made later stays, since the service remembers making it. Only its rows go.
create function _inquest.track(is_original boolean) returns void language plpgsql as $$ declare each oid; begin
  for each in
    insert into _inquest.tables select oid, _inquest.shape(oid), is_original from pg_class
    where relkind = 'r' and ${IS_USERS} and oid not in (select rel from _inquest.tables) returning rel
  loop
    execute format('create trigger _inquest_rows after insert or update or delete on %1$s
      for each row execute function _inquest.log_row();
      create trigger _inquest_truncate before truncate on %1$s execute function _inquest.log_row()', each::regclass);
  end loop;
end $$;
select _inquest.track(true);

-- Rows cannot be put back in a table that has gone, or whose columns are no longer theirs.
create function _inquest.schema_changed() returns event_trigger language plpgsql security definer as $$ begin
  if tg_tag = 'CREATE TRIGGER' then return; end if;
  perform _inquest.track(false);
  update _inquest.tables t set shape = _inquest.shape(rel), spoilt = spoilt
    or rel in (select rel from _inquest.changes)
    or case when _inquest.shape(rel) is null then original else rel in (select rel from _inquest.log) end
  where shape is distinct from _inquest.shape(rel);
end $$;
create event trigger _inquest_schema on ddl_command_end execute function _inquest.schema_changed();

create function _inquest.undo() returns void language plpgsql ${TEXT_FORMAT} as $$
declare each regclass; names text; fields text; begin
  for each in select oid from pg_class where oid = any (array(select distinct rel from _inquest.log)) loop
    select string_agg(quote_ident(attname), ','), string_agg('(_row).' || quote_ident(attname), ',') into names, fields
    from pg_attribute where attrelid = each and attnum > 0 and not attisdropped and attgenerated = '';
    execute format('with gone as (
        delete from only %s _row where ctid = any (array(select place from _inquest.log where rel = $1 and n > 0))
        returning (_row.*)::text as line)
      insert into _inquest.log select $1, null, line, -1 from gone', each) using each::oid;
    execute format('insert into %1$s (%2$s) overriding system value select %3$s from (
        select line::%1$s as _row
        from (select line, sum(n) as n from _inquest.log where rel = $1 group by line) net, generate_series(1, -n)
        offset 0) missing', each, names, fields) using each::oid;
  end loop;
  delete from _inquest.log;
end $$;

create function _inquest.checkpoint(present int, made int) returns void language plpgsql as $$ declare each oid; begin
  with logged as (delete from _inquest.log returning rel, line, n)
  insert into _inquest.changes select made, rel, line, sum(n)
  from (select * from logged union all select rel, line, n from _inquest.changes where checkpoint = present) every
  where rel in (select oid from pg_class) group by rel, line having sum(n) <> 0;
  for each in select oid from pg_class where relkind = 'S' and ${IS_USERS} loop
    execute format('insert into _inquest.sequences select $1, $2, last_value, is_called from %s', each::regclass)
      using made, each;
  end loop;
end $$;

-- Writes the log that the way from the wanted checkpoint to the present one would have left.
create function _inquest.log_way(present int, wanted int) returns void language plpgsql ${TEXT_FORMAT} as $$
declare each regclass; same_key text; begin
  insert into _inquest.log select rel, null, line, sum(case checkpoint when present then n else -n end)
  from _inquest.changes where checkpoint in (present, wanted) group by rel, line;
  for each in select distinct rel from _inquest.log where n > 0 loop
    select string_agg(format('_row.%1$I = (extra.line::%2$s).%1$I and ', attname, each), '') into same_key
    from pg_index join pg_attribute on attrelid = indrelid and attnum = any (indkey)
    where indrelid = each and indisprimary;
    execute format('with extra as (delete from _inquest.log where rel = $1 and n > 0 returning line, n)
      insert into _inquest.log select $1, place, line, 1 from (
        select _row.ctid as place, extra.line, extra.n, row_number() over (partition by extra.line) as nth
        from extra join only %s _row on %s (_row.*)::text = extra.line) found where nth <= n', each, same_key)
      using each::oid;
  end loop;
end $$;

create function _inquest.restore(present int, wanted int) returns boolean language plpgsql
set session_replication_role = replica set lock_timeout = '2s' as $$ begin
  if exists (select from _inquest.tables where spoilt) then return false; end if;
  perform _inquest.undo();
  if present <> wanted then
    perform _inquest.log_way(present, wanted);
    perform _inquest.undo();
  end if;
  perform setval(seqrelid, coalesce(value, seqstart), coalesce(called, false))
  from (select pg_sequence.* from pg_sequence join pg_class on oid = seqrelid where ${IS_USERS} offset 0) every
    left join _inquest.sequences on rel = seqrelid and checkpoint = wanted
  where pg_sequence_last_value(seqrelid) is distinct from case when called then value end;
  return true;
exception when lock_not_available then return false;
end $$;

create function _inquest.rows(rel regclass) returns jsonb language plpgsql ${TEXT_FORMAT} as $$
declare rows jsonb; begin
  execute format('select coalesce(jsonb_agg(to_jsonb(_row.*)), ''[]'') from only %s _row', rel) into rows;
  return rows;
end $$;

create function _inquest.name(rel oid) returns text language sql as $$
  select case nspname when 'public' then '' else nspname || '.' end || relname
  from pg_class join pg_namespace n on n.oid = relnamespace where pg_class.oid = rel $$;
`;

/** Its parameters: whether only written tables are wanted, and the present checkpoint. */
export const CONTENTS = `
select _inquest.name(rel) as name, _inquest.rows(rel) as rows, (
  select jsonb_agg(jsonb_strip_nulls(jsonb_build_object(
    'name', attname,
    'type', format_type(atttypid, null),
    'sequence', attidentity <> '' or exists (
      select from pg_attrdef where adrelid = rel and adnum = attnum and pg_get_expr(adbin, adrelid) like '%nextval(%'),
    'key', exists (select from pg_index where indrelid = rel and indisprimary and attnum = any (indkey)),
    'references', (
      select _inquest.name(confrelid) from pg_constraint
      where conrelid = rel and contype = 'f' and attnum = any (conkey) limit 1)
  )) order by attnum)
  from pg_attribute where attrelid = rel and attnum > 0 and not attisdropped) as columns
from _inquest.tables
where shape is not null and (not $1 or rel in (
  select rel from _inquest.log union select rel from _inquest.changes where checkpoint = $2))
order by 1`;

export const SKIP_SEQUENCES = `
select setval(seqrelid, greatest(seqmin, least(seqmax, nextval(seqrelid) + 1000::numeric * seqincrement))::bigint)
from (select pg_sequence.* from pg_sequence join pg_class on oid = seqrelid where ${IS_USERS} offset 0) every`;
