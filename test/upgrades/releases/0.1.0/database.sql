SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.free_slots(organization uuid, max_runs integer) RETURNS integer
    LANGUAGE plpgsql STABLE
    AS $$
      BEGIN
        RETURN (
          SELECT greatest(max_runs - count(*), 0) FROM runs
          WHERE organization_id = organization AND status = 'RUNNING'
        );
      END $$;
CREATE FUNCTION public.lock_free_slots(organization uuid, max_runs integer) RETURNS integer
    LANGUAGE plpgsql
    SET lock_timeout TO '200ms'
    AS $$
      BEGIN
        IF free_slots(organization, max_runs) = 0 THEN RETURN 0; END IF;
        PERFORM pg_advisory_xact_lock(hashtextextended('slots ' || organization, 0));
        RETURN free_slots(organization, max_runs);
      EXCEPTION WHEN lock_not_available THEN RETURN 0;
      END $$;
CREATE FUNCTION public.refuse_rewriting_changes() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN RAISE 'audit_changes is append-only'; END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.agent_history (
    agent_id uuid NOT NULL,
    version text NOT NULL,
    published_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
CREATE TABLE public.agent_versions (
    version text NOT NULL,
    sealed bytea NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.agents (
    id uuid NOT NULL,
    organization_id uuid,
    name text NOT NULL,
    version text NOT NULL
);
CREATE TABLE public.audit_changes (
    organization_id uuid NOT NULL,
    number integer NOT NULL,
    recorded_at timestamp(3) with time zone NOT NULL,
    hash bytea NOT NULL,
    key_id text,
    signature bytea,
    body text NOT NULL,
    CONSTRAINT change_signature_is_whole CHECK ((num_nulls(key_id, signature) = ANY (ARRAY[0, 2]))),
    CONSTRAINT changes_are_numbered_from_one CHECK ((number >= 1))
);
CREATE TABLE public.backend_pauses (
    account text NOT NULL,
    ends_at timestamp with time zone NOT NULL,
    strikes integer DEFAULT 0 NOT NULL,
    admitted integer DEFAULT 0 NOT NULL,
    deferred integer DEFAULT 0 NOT NULL
);
CREATE TABLE public.backends (
    is_only boolean DEFAULT true NOT NULL,
    sealed bytea NOT NULL,
    CONSTRAINT backends_are_one_row CHECK (is_only)
);
CREATE TABLE public.checkpoints (
    run_id uuid NOT NULL,
    number integer NOT NULL,
    format smallint NOT NULL,
    hash bytea NOT NULL,
    salt bytea,
    digest bytea,
    signed_status text,
    key_id text,
    signature bytea,
    body bytea,
    CONSTRAINT has_content_or_its_digest CHECK ((num_nonnulls(salt, body) =
CASE
    WHEN (digest IS NULL) THEN 2
    ELSE 0
END)),
    CONSTRAINT numbered_from_one CHECK ((number >= 1)),
    CONSTRAINT signature_is_whole CHECK ((num_nulls(signed_status, key_id, signature) = ANY (ARRAY[0, 3])))
);
ALTER TABLE ONLY public.checkpoints ALTER COLUMN body SET STORAGE EXTERNAL;
CREATE TABLE public.conversations (
    id uuid NOT NULL,
    organization_id uuid NOT NULL,
    user_id uuid NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    edited_at timestamp(3) with time zone,
    agent_name text NOT NULL,
    title text,
    runner_id text,
    idempotency_key text
);
CREATE TABLE public.file_contents (
    organization_id uuid NOT NULL,
    sha256 text NOT NULL,
    bytes bytea NOT NULL
);
ALTER TABLE ONLY public.file_contents ALTER COLUMN bytes SET STORAGE EXTERNAL;
CREATE TABLE public.files (
    id uuid NOT NULL,
    organization_id uuid NOT NULL,
    user_id uuid NOT NULL,
    expires_at timestamp with time zone,
    size integer NOT NULL,
    sha256 text NOT NULL,
    name text NOT NULL,
    media_type text NOT NULL
);
CREATE TABLE public.interrupts (
    conversation_id uuid NOT NULL,
    user_id uuid NOT NULL,
    idempotency_key text NOT NULL,
    run_id uuid
);
CREATE TABLE public.invitations (
    id uuid NOT NULL,
    organization_id uuid NOT NULL,
    inviter_id uuid NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    expires_at timestamp(3) with time zone NOT NULL,
    email text NOT NULL,
    role text NOT NULL,
    groups text[] NOT NULL,
    hash bytea NOT NULL,
    CONSTRAINT invited_role_is_known CHECK ((role = ANY (ARRAY['OWNER'::text, 'ADMIN'::text, 'MEMBER'::text, 'VIEWER'::text])))
);
CREATE TABLE public.members (
    id uuid NOT NULL,
    organization_id uuid NOT NULL,
    user_id uuid NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    role text NOT NULL,
    groups text[] DEFAULT '{}'::text[] NOT NULL,
    password_hash text,
    CONSTRAINT role_is_known CHECK ((role = ANY (ARRAY['OWNER'::text, 'ADMIN'::text, 'MEMBER'::text, 'VIEWER'::text])))
);
CREATE TABLE public.migrations (
    id integer NOT NULL,
    "timestamp" bigint NOT NULL,
    name character varying NOT NULL
);
CREATE SEQUENCE public.migrations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.migrations_id_seq OWNED BY public.migrations.id;
CREATE TABLE public.monthly_spend (
    organization_id uuid NOT NULL,
    month date NOT NULL,
    cost_usd numeric NOT NULL
);
CREATE TABLE public.new_spend (
    organization_id uuid NOT NULL,
    month date NOT NULL,
    cost_usd numeric NOT NULL
);
CREATE TABLE public.organizations (
    id uuid NOT NULL,
    rules jsonb DEFAULT '[]'::jsonb NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    retention_days integer,
    max_concurrent_runs integer,
    max_monthly_cost_usd double precision,
    name text NOT NULL,
    external_id text,
    CONSTRAINT limits_are_in_range CHECK (((max_concurrent_runs >= 1) AND (max_monthly_cost_usd >= (0)::double precision))),
    CONSTRAINT retention_is_a_day_or_more CHECK ((retention_days >= 1))
);
CREATE TABLE public.past_keys (
    id text NOT NULL,
    kept_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    sealed bytea NOT NULL
);
CREATE TABLE public.run_files (
    run_id uuid NOT NULL,
    file_id uuid NOT NULL
);
CREATE TABLE public.runs (
    id uuid NOT NULL,
    organization_id uuid NOT NULL,
    user_id uuid NOT NULL,
    conversation_id uuid NOT NULL,
    parent_id uuid,
    root_id uuid,
    forked_from uuid,
    worker_id uuid,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    resting_since timestamp with time zone GENERATED ALWAYS AS (
CASE
    WHEN (status <> 'RUNNING'::text) THEN updated_at
    ELSE NULL::timestamp with time zone
END) STORED,
    started_at timestamp(3) with time zone,
    finished_at timestamp(3) with time zone,
    erased_at timestamp(3) with time zone,
    due_at timestamp with time zone,
    expires_at timestamp with time zone,
    input_tokens double precision DEFAULT 0 NOT NULL,
    output_tokens double precision DEFAULT 0 NOT NULL,
    cost_usd double precision,
    turn integer,
    step_count integer DEFAULT 0 NOT NULL,
    head_number integer NOT NULL,
    epoch integer DEFAULT 0 NOT NULL,
    crash_count integer DEFAULT 0 NOT NULL,
    last_try_epoch integer,
    open_holds integer,
    calls_in_doubt integer,
    is_waiting boolean DEFAULT false NOT NULL,
    is_followed boolean DEFAULT false NOT NULL,
    is_to_be_erased boolean DEFAULT false NOT NULL,
    status text NOT NULL,
    agent_name text NOT NULL,
    root_agent_name text,
    agent_version text NOT NULL,
    backend text,
    model text NOT NULL,
    parent_call_id text,
    suspension text,
    head_hash bytea NOT NULL,
    head_tag bytea NOT NULL,
    error_code text,
    error_message text,
    idempotency_key text,
    traceparent text,
    request_digest bytea,
    context jsonb,
    sub_agents jsonb,
    named text[],
    awaiting jsonb,
    hold_waits_ms jsonb,
    schedule_id uuid,
    CONSTRAINT is_a_turn_or_a_child CHECK ((num_nonnulls(parent_id, root_id, parent_call_id) =
CASE
    WHEN (turn IS NULL) THEN 3
    ELSE 0
END)),
    CONSTRAINT only_failed_has_an_error CHECK (((status = 'FAILED'::text) = (error_code IS NOT NULL))),
    CONSTRAINT only_finished_has_an_end CHECK (((status = ANY (ARRAY['COMPLETED'::text, 'FAILED'::text, 'CANCELLED'::text])) = (finished_at IS NOT NULL))),
    CONSTRAINT only_finished_is_erased CHECK (((erased_at IS NULL) OR (finished_at IS NOT NULL))),
    CONSTRAINT only_pending_is_due CHECK ((((status = 'PENDING'::text) AND (NOT is_waiting)) = (due_at IS NOT NULL))),
    CONSTRAINT only_running_has_a_worker CHECK (((status = 'RUNNING'::text) = (worker_id IS NOT NULL))),
    CONSTRAINT only_suspended_has_a_reason CHECK (((status = 'SUSPENDED'::text) = (suspension IS NOT NULL))),
    CONSTRAINT only_waiting_has_open_holds CHECK (((status = 'AWAITING_APPROVAL'::text) OR (num_nonnulls(awaiting, expires_at) = 0))),
    CONSTRAINT status_is_known CHECK ((status = ANY (ARRAY['PENDING'::text, 'RUNNING'::text, 'SUSPENDED'::text, 'AWAITING_APPROVAL'::text, 'COMPLETED'::text, 'FAILED'::text, 'CANCELLED'::text]))),
    CONSTRAINT waiting_never_ran CHECK (((NOT is_waiting) OR ((status = ANY (ARRAY['PENDING'::text, 'CANCELLED'::text])) AND (started_at IS NULL))))
)
WITH (fillfactor='85');
CREATE TABLE public.schedules (
    id uuid NOT NULL,
    organization_id uuid NOT NULL,
    user_id uuid NOT NULL,
    member_id uuid NOT NULL,
    last_run_id uuid,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    next_tick_at timestamp(3) with time zone,
    due_at timestamp(3) with time zone,
    last_tick_at timestamp(3) with time zone,
    epoch integer DEFAULT 0 NOT NULL,
    status text NOT NULL,
    name text NOT NULL,
    is_verified boolean NOT NULL,
    cron text NOT NULL,
    time_zone text NOT NULL,
    overlap text NOT NULL,
    agent_name text NOT NULL,
    backend text,
    last_outcome text,
    last_reason text,
    message text NOT NULL,
    context jsonb,
    CONSTRAINT only_active_ticks CHECK ((num_nonnulls(next_tick_at, due_at) =
CASE
    WHEN (status = 'ACTIVE'::text) THEN 2
    ELSE 0
END)),
    CONSTRAINT outcome_is_known CHECK ((last_outcome = ANY (ARRAY['STARTED'::text, 'SKIPPED'::text, 'REFUSED'::text]))),
    CONSTRAINT overlap_is_known CHECK ((overlap = ANY (ARRAY['SKIP'::text, 'ALLOW'::text]))),
    CONSTRAINT status_is_known CHECK ((status = ANY (ARRAY['ACTIVE'::text, 'PAUSED'::text, 'STOPPED'::text])))
);
CREATE TABLE public.secrets (
    id uuid NOT NULL,
    organization_id uuid NOT NULL,
    user_id uuid,
    updated_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    name text NOT NULL,
    hosts text[] NOT NULL,
    sealed bytea NOT NULL
);
CREATE TABLE public.sign_in_attempts (
    subject bytea NOT NULL,
    expires_at timestamp(3) with time zone NOT NULL,
    count integer NOT NULL
);
CREATE TABLE public.sign_in_links (
    hash bytea NOT NULL,
    member_id uuid NOT NULL,
    expires_at timestamp(3) with time zone NOT NULL
);
CREATE TABLE public.tokens (
    id uuid NOT NULL,
    organization_id uuid NOT NULL,
    user_id uuid NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    expires_at timestamp(3) with time zone,
    hash bytea NOT NULL,
    name text NOT NULL,
    limits jsonb,
    is_verified boolean DEFAULT true NOT NULL,
    signed_in_by text,
    member_ids uuid[] DEFAULT '{}'::uuid[] NOT NULL,
    CONSTRAINT member_token_expires CHECK (((limits IS NULL) OR (expires_at IS NOT NULL))),
    CONSTRAINT session_expires CHECK (((signed_in_by IS NULL) OR (expires_at IS NOT NULL))),
    CONSTRAINT sign_in_is_known CHECK ((signed_in_by = ANY (ARRAY['link'::text, 'password'::text, 'provider'::text])))
);
CREATE TABLE public.users (
    id uuid NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    is_operator boolean DEFAULT false NOT NULL,
    email text NOT NULL,
    organization_id uuid,
    external_id text,
    password_salt uuid DEFAULT gen_random_uuid() NOT NULL,
    password_hash text,
    CONSTRAINT external_user_has_an_organization CHECK (((organization_id IS NULL) = (external_id IS NULL))),
    CONSTRAINT external_user_is_no_operator CHECK (((external_id IS NULL) OR (NOT is_operator)))
);
CREATE TABLE public.webhook_deliveries (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    webhook_id uuid NOT NULL,
    run_id uuid NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    due_at timestamp with time zone DEFAULT now(),
    checkpoint integer,
    entry integer,
    claim_count integer DEFAULT 0 NOT NULL,
    is_claimed boolean DEFAULT false NOT NULL,
    event text NOT NULL,
    status text DEFAULT 'PENDING'::text NOT NULL,
    attempts jsonb DEFAULT '[]'::jsonb NOT NULL,
    CONSTRAINT only_pending_is_due CHECK (((status = 'PENDING'::text) = (due_at IS NOT NULL))),
    CONSTRAINT place_is_whole CHECK ((num_nulls(checkpoint, entry) = ANY (ARRAY[0, 2]))),
    CONSTRAINT status_is_known CHECK ((status = ANY (ARRAY['PENDING'::text, 'DELIVERED'::text, 'FAILED'::text, 'DROPPED'::text])))
);
CREATE TABLE public.webhooks (
    id uuid NOT NULL,
    organization_id uuid NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    origin text NOT NULL,
    format text NOT NULL,
    events text[] NOT NULL,
    sealed_url bytea NOT NULL,
    sealed_secret bytea NOT NULL,
    CONSTRAINT format_is_known CHECK ((format = ANY (ARRAY['STANDARD'::text, 'SLACK'::text])))
);
CREATE TABLE public.workers (
    id uuid NOT NULL,
    lease_ms integer NOT NULL,
    beat_at timestamp with time zone NOT NULL,
    in_contact_since timestamp with time zone NOT NULL,
    run_ids uuid[] NOT NULL,
    lacking_versions text[] NOT NULL,
    capacity integer NOT NULL
);
ALTER TABLE ONLY public.migrations ALTER COLUMN id SET DEFAULT nextval('public.migrations_id_seq'::regclass);
INSERT INTO public.agent_history VALUES ('01a2c36e-4b4a-70ea-a29d-5d3377142033', '2802ba72a238caad4f1349dfba9c1cec', '2026-12-29 20:11:55.089187+00');
INSERT INTO public.agent_history VALUES ('01a2c36e-4b54-7381-ab02-42540cc44d79', '8997d88b52548eaf5648e5babb8671bd', '2026-12-29 20:11:55.09437+00');
INSERT INTO public.agent_history VALUES ('01a2c36e-4b58-77d4-b29e-08587745c34b', 'e84fa2985f0e2c1d8610b245d1a53c01', '2026-12-29 20:11:55.098334+00');
INSERT INTO public.agent_history VALUES ('01a2c36e-4b5c-72dc-8793-226afba90500', 'ee96fa790b05f0bf22f7fa203ee06e27', '2026-12-29 20:11:55.10175+00');
INSERT INTO public.agent_history VALUES ('01a2c36e-4b5f-769d-87cf-4f35df55a900', '7dfa356c73048397f28723045526acb7', '2026-12-29 20:11:55.10493+00');
INSERT INTO public.agent_versions VALUES ('8997d88b52548eaf5648e5babb8671bd', '\x1e4408a47a3cd29abe110aecc43574d551d6f0dd1973fe29a382b8f76042ef3cd30747546585bed735ebb643ef00fa9489b5b4b173863f04c71b9b3d075e36d9e963c2f4c5e521429f5901b94e95836a80aaf66198776590d9de9f127d3221d38ef81e302afc7282687cd6e0a9e05a74bb0b4707762966505c8119242b5f9b4fbdff9080e750bc77fc3bda91b820eab31346339971bb71981803fed25d9b8b9283a1334ca05a9d08b753063f1eff2f1f0e66c307e60832d59f030bc45cc88668bbc284027d273d0d2093d1cd74675924302e71d1fffbb0e6f69a095a0e27c56fe54198638c81b84ec6b0441b36b07ef603e6c5e5b6c0a93d4eac862fe7af63b15207121da15c29eb94c9f7a764d2f620751422c950d6df4a5f981bc2988cc6b2e03ae4daa3819ae67be104335a7db9fa7967e02790e8e118493b7161fab1df639ab39edb55ac54f0e6ed0ac18ad2a46eabb6fa3629c552e814319b97a24d4e7ba5be5ecce4e4a043351d8bb47f4f81a94ddb10092ebab9020d1e722ba2d9163b464e828ddae5afcb330c4202c33dfbee56c6e56b1082ef5950cc6d5195594c028281eaea668abf3b37bdc8bceaf93afdd3b23f11327913b5e5323858e2f9e700d59a93db3c623dec61d79b89dab8cd6e83dbbe1d3c59003be840c81071baaa392d6a795935eab7127d4127ad858c59d222f904382f6648acd76738a18b7e38156e847985916cabbc851d7da3484394f56914367a1e3029f7f4e38ca81c9ddfdb3a85204be01caaa15d53ea23b4fa2fb10fd911a0a94aa7312af775853a8ffaced32db0bfb702c891a5ea2538afda03f2ddaafb9eaf557ebb039468b5e820a8f446427c066e12ecf735e2ee7683289ed8fa0f73d9054115376bf2edebc2b15a974e1aed4d75860d67747fcc37c13ddbb3b56b5fd7e316238b5d7e3380266d7f2cd4', '2026-12-29 20:11:55.093+00');
INSERT INTO public.agent_versions VALUES ('2802ba72a238caad4f1349dfba9c1cec', '\x1e4408a4e4d63b33157abb7f67909f3255e2d95d3417ef9b50ea3c69ffe723260d4ddc3e1b3160993867c1f280128540ef93c5db8905f14f299e29cf7f204c109f213b54c04d4c7b53aa5f382e16f1f37217ba7ccf548c36bcd7087bf4f99ddc8abfa6eb3460961ac5e4ce3dfff592ac28153fd5db5abc471164e8f0e0c252569868c1c9f1f3a1519a96d08bdbb629fe5e64e6b3053ac99ab1587ac43f6c74aaa7ebb3e23141bbf23b1a0aa1bb1fc0fe2756911cc07a8ac89855be48502ff5e3acd180e154940799f9cad60d3f350762267eee9ac1d1448e447d4dd6cede1beea6e12ead5deadafd2e63f37b531b088086c1e6068175cfe490e2ed45098880b30c3f7a85122519d4cad5aa13372df1220320e79cb8e0fce896a015b6b4ed1a988958e238c3b2421aa67398b383184154a61067619f3ec975ac7c405a22488d29879497e9f0c2f899677da2ca5196ddcb243f445b6cbf8074fdff09ad4eef437b57b8170ca8230589176bcd2f3d97437482adff7ad2b085c5208dd9407bc3f0e8d7fb65f85fdbc525b16b187da0ace7be7f77415546effc20cfcba8b5bdc37a06a88ca352b1f78c98164d610a42051744eb445d69bf2d75429d4d75351671062d812d151ef1845af32393050b13bfdea7c758e1c03d6bd49047c9002086fce51cc0a82f7003a8c20f5c7141cea517a9c994dec867e6bb809a7fc94c460f5fe09fcbfe21cbca8870d950c2510291b228e687e7f63a1acadc95f8023aaaaa61f0131aa448fd9d7d17cf6044aaac4c38224286361b60d77a7c066073518e7ac4843efcacfb70544989739dffeb8d83d0bbd860cfbfcc226c', '2026-12-29 20:11:55.086+00');
INSERT INTO public.agent_versions VALUES ('e84fa2985f0e2c1d8610b245d1a53c01', '\x1e4408a4d2e9cfe45068681937d1fd73ebcd7cfc8a71fccbfbac46b4a5b33dbcdba8a21449d61c7ac2eba12c221329337fa4ae17e4001cfe2a4a77cd2ff1197a0b463713f0023331a398d9d6af3da547752d441323484f5d7d77b43dbdf413810a3794f451833c5661c84d226885d1242eeb92aa43b3cbc4f66fce8033f09eda2a383c428ec11f1cf426a03ba1e38f937f21860ad8372923ddeeea8f7f7073aa7e55dd95543065cf4374af858907acc7dd6f3b63648f8dc78fdd17d8c345cd9f5b89270b078e58eef697ac23b15f0115c50397f9baeefa86babdad0f360e01b6e823e2e7815786f049e6d80cd831fde327dfbea27b84c0db69e7bdd9b89eaf713471d1ee927ef22e63f5acd0fb4f15fc034bd42d62dee8c50da48894ac5918c59ea56bf2666a5868055794bd47cda2e8d2db1643ae17ab1a02bf1416188faee2800463ebd88bb174848bfd7cc552d2695ba6e55b376b4bec1e782612268b227ca4cf8e5f8c8b04a945721c3204f43d5a88f94f4de0e61a7590bd07af1a82c93cd264e550961b9d80bf012608050ac182753ab9e1c9c31bad397c9b25cb41b13b0fc0a86d5f23f50086f7eb40034e6886b9c4a2', '2026-12-29 20:11:55.097+00');
INSERT INTO public.agent_versions VALUES ('ee96fa790b05f0bf22f7fa203ee06e27', '\x1e4408a42cb18ffceea8e82ef97a1ae7e500365768483ae2a56f4094d4de4848c0797f1fb0ee7cfa28db451ef3f70c348a78f2a36f81fc45e3500a190d7c7d99dc611a53b2cbd9e457ff1493e6d7bb43a69cabc443a14e5fd6437ea0aefcdd03c6143c49d171c042424f87d6dca88df7f1e1a8198568eb7a8cfff08e96462f192787dee1384db01f3485535898bc8c17a245a72a039c6457044aae15539e4a8b6a6a63ee30c7dcfd965f26ce34dc80016fc44cf693b617d5b23c41d7a7c1baf5dd818909269f0282e39f210864c9a9b3dd14f4248e909ada471ef2d20eb52cb6a7d2ccc1bb80af7b6aaa709804c0bbc25fdf5d8ee530dc511ee5399d7ac98176f3529d8c827b2147f5de433381ad8ab8c7957189905e6700850247e413ef13eb85836140b186efeaf79a048a22de19080b6751fbe66d7e9a2d8a4fcecaf61d238eb3c4f05635ea095dfe06be66a0fdfbaf011cd56355397e5771d7ef97fa0efa966fd7a6598efda75b360054c6e5857b9f8348646cbeee025cc4972635da2941509f1e65882897cc556fa30dee10daca340327d9ca96df26d8702efd2d1b28b33f7f8f7b41a4e0bb8111babfc77fd9a90572fb00d5cf3755a227efbce049b517dbd0c81c39493f2f194d559123eea8a67a836b32378f37c4db3df29c660ff8c5d3fa6d68282aad5df7462283a61e96791917c7e6da743cce87b9f33b5fb5f3efa2a593f835d8c8d9d8b7884f7773b356707fcb68c313ea2b13340f91e6d56618cf4f6c51ba5d8ff4b2cd2cb178fac9013b713727c7bd996e811d7dd49af29cd0fb497d5fbfbaf56bf34ca354cfa18f1491d468facab99aefac8be56d7022d9a27dd09e516b5d434e06859a3db90527dac3f944c5d4134e17085b2639f5847d28a888f060f695689911e3b2a784852504827b0c6d5dd9915a6a61d51725d558f52b36d3ea3c096bc92f9b2693cdd4c626e06affe0c9214e5ba6dcce6789b4e4', '2026-12-29 20:11:55.101+00');
INSERT INTO public.agent_versions VALUES ('7dfa356c73048397f28723045526acb7', '\x1e4408a42c8c9b089de6137b5090e1e5bcec5b493e6a71928abd8fb2faadda6e805c4fccf76932a524ccb12b5662a63a6f173bc3b8beec0f22e7fd2569153478eda91f335b7302bdfd45dd368b21ff21e032ab96bbbd4fe906c5014c22d4cf7f623f22cd74b1debea1422efeb56b8b80c4363e612ec7ee72d39b7b7c7a7963e3d33d3f7af9761ad2153f1736949af3eec0fdfaed476d1363c2a31dd17b717375ed20b40f5581ab422f52ff8e7c3afd5acb04ac9911fa7a82c37b40bcb8437009baf115e826ab239f4c0d3888919fc7082528acf77538f21ec1d0fffe4a20a9d7e97afad8e5b79a005b7d791eb9f34bb494a209788ed1145413c62ef3c018dbe469c997a1a4591eda14e01d2da96a101e7dbe6f51ad0e75a4be4ac3ce1b6f99910000407d0391e6dbe385381ae3a57cb6377461a01f76f0ac962cc5a1da20d2bf70f4aea2c8c6f551c9b27a9dcdd4fb23add798c67a609f3a0bd3ba8688a3d0c2eb5eb93a2655872b35d396fd532f4db02351bf2ec4cedabf6049eb8f21eb893acdb565b6cd94ec5cee7499466c5bca229566178580b07f46adf00ffc8a911c93ec5a75d14e22963d1690b42647658ba9332e04f58a459a989c06667a34c51070859a38ec8cb20666747bf7ae4d5dfd27bb11e1639780046be83a791cd61e8ed16380a9cb5b66c16118fc13bd0eb53ebe50d89e97a4dc63017a41ce473a54f494b4039d3d05701e0e98cfc54f60ce81162942a5824f0d35e72a321bc9114939ba4cf1944bcc284e27f492b408eac847c3dbb067fc9a650bf06b991fe7df078cf85f9d4decaf498282b068090f800f053953e92043dd072b71549aed68d454537c18f1ffb5128c4b3d274b6ebf911a', '2026-12-29 20:11:55.104+00');
INSERT INTO public.agents VALUES ('01a2c36e-4b4a-70ea-a29d-5d3377142033', NULL, 'direct', '2802ba72a238caad4f1349dfba9c1cec');
INSERT INTO public.agents VALUES ('01a2c36e-4b54-7381-ab02-42540cc44d79', NULL, 'guarded', '8997d88b52548eaf5648e5babb8671bd');
INSERT INTO public.agents VALUES ('01a2c36e-4b58-77d4-b29e-08587745c34b', NULL, 'parent', 'e84fa2985f0e2c1d8610b245d1a53c01');
INSERT INTO public.agents VALUES ('01a2c36e-4b5c-72dc-8793-226afba90500', NULL, 'quorum', 'ee96fa790b05f0bf22f7fa203ee06e27');
INSERT INTO public.agents VALUES ('01a2c36e-4b5f-769d-87cf-4f35df55a900', NULL, 'thrifty', '7dfa356c73048397f28723045526acb7');
INSERT INTO public.audit_changes VALUES ('01a2c36e-5279-72c8-8c07-1c03accaf461', 1, '2026-12-29 20:11:56.921+00', '\xa25f3fa8e77cfba92c0e96bf21542301512d9fc58c5c08ecb2058d1fe86276fb', NULL, NULL, '{"at":1798575116921,"by":null,"change":{"type":"member_added","member":{"id":"01a2c36e-5283-7686-bc29-af0c5f1cb2cc","email":"requester@example.com","role":"OWNER","groups":[]}}}');
INSERT INTO public.audit_changes VALUES ('01a2c36e-5279-72c8-8c07-1c03accaf461', 2, '2026-12-29 20:11:56.96+00', '\xbc12d568277b88fe203b6cc7a626456faaac7098e138ec078fac614157433f61', NULL, NULL, '{"at":1798575116960,"by":null,"change":{"type":"token_issued","token":{"id":"01a2c36e-529a-70be-a949-c0de6b08c4d2","name":"command line","userId":"01a2c36e-5283-7686-bc29-af0c5f1cb2cc","expiresAt":null}}}');
INSERT INTO public.audit_changes VALUES ('01a2c36e-5279-72c8-8c07-1c03accaf461', 3, '2026-12-29 20:11:56.976+00', '\x99cdc41fa705975e1ce262c2deb9dfaeef84ed0a7a5a07112abb366a6745d72d', NULL, NULL, '{"at":1798575116976,"by":null,"change":{"type":"member_added","member":{"id":"01a2c36e-52a8-7600-9f6c-32855b30eef1","email":"approver@example.com","role":"OWNER","groups":[]}}}');
INSERT INTO public.audit_changes VALUES ('01a2c36e-5279-72c8-8c07-1c03accaf461', 4, '2026-12-29 20:11:56.984+00', '\x1aec38d59a8dadfd2e2d00b69278c4937048b4a007c3499457d104074e03ed15', NULL, NULL, '{"at":1798575116984,"by":null,"change":{"type":"token_issued","token":{"id":"01a2c36e-52b3-75e4-b689-b43f57bf558c","name":"command line","userId":"01a2c36e-52a8-7600-9f6c-32855b30eef1","expiresAt":null}}}');
INSERT INTO public.audit_changes VALUES ('01a2c36e-5279-72c8-8c07-1c03accaf461', 5, '2026-12-29 20:11:57.056+00', '\x4b45c63eb1fdf4a60127062e300ebb88101fcccda0654f2e6312e68b7f67062a', '1e4408a4', '\xec6b877a9b4487c7e2ca164d0037b4423ed8be3d2ff155272a217cc2ae23ae44fe984046931729419e2202e7dc471e16a23abf0543ab4f5d8ed1d2d3f65ca904', '{"at":1798575117056,"by":{"id":"01a2c36e-5283-7686-bc29-af0c5f1cb2cc","email":"requester@example.com","role":"OWNER","groups":[]},"change":{"type":"secret_set","scope":"ORGANIZATION","name":"SHOP_TOKEN"}}');
INSERT INTO public.audit_changes VALUES ('01a2c36e-5279-72c8-8c07-1c03accaf461', 6, '2026-12-29 20:11:57.096+00', '\x86cbe341e265b15f005dee3374928c92de5b63ad88ad1d19d7bb633dfe8a1419', '1e4408a4', '\xb017255ec1cbfe7f0c4f404804feb66a94fc7913a87e1b84c4670851b8962de76ebd6ea822a2b4ce744bd343b374acadbb2bf50b9acd2342fb0dc70d898cb000', '{"at":1798575117096,"by":{"id":"01a2c36e-5283-7686-bc29-af0c5f1cb2cc","email":"requester@example.com","role":"OWNER","groups":[]},"change":{"type":"rules_set","rules":[{"name":"rule 1 of the organization","on":"tool_call","tools":["pay"],"when":"args.input == \"forbidden\"","action":"deny","source":"organization"}]}}');
INSERT INTO public.audit_changes VALUES ('01a2c36e-5279-72c8-8c07-1c03accaf461', 7, '2026-12-29 20:11:57.141+00', '\x6cffc5f6b2d9b403af2f0f6628c88ef0a7067a706d3a517e0379220e688ba225', '1e4408a4', '\x36d7e3bf6caf80c622962c5766d75c554ce82f140acf1569acf4339a56ce2adcbb73a9a1b012534fdc38db11e19120f6160159b8b380700053b9c15b8432a00f', '{"at":1798575117141,"by":{"id":"01a2c36e-5283-7686-bc29-af0c5f1cb2cc","email":"requester@example.com","role":"OWNER","groups":[]},"change":{"type":"schedule_created","schedule":{"id":"01a2c36e-534a-76f1-a328-b719a47a031b","userId":"01a2c36e-5283-7686-bc29-af0c5f1cb2cc","agentName":"direct","cron":"@yearly","timeZone":"UTC"}}}');
INSERT INTO public.audit_changes VALUES ('01a2c36e-5279-72c8-8c07-1c03accaf461', 8, '2026-12-29 20:11:57.165+00', '\xd748d4017e6fbf314f6d4b544047b1c513d48a09c8145fc42bdfa1ec9c223a92', '1e4408a4', '\xc22b0021ed07046b31f6eeb088a9b7ef91c858eda72f52b75222b128066a96bbd85573a5f331e03abbf3b6a20b94154338e41fe57124ae4ad459853660702c01', '{"at":1798575117165,"by":{"id":"01a2c36e-5283-7686-bc29-af0c5f1cb2cc","email":"requester@example.com","role":"OWNER","groups":[]},"change":{"type":"schedule_paused","schedule":{"id":"01a2c36e-534a-76f1-a328-b719a47a031b","userId":"01a2c36e-5283-7686-bc29-af0c5f1cb2cc","agentName":"direct","cron":"@yearly","timeZone":"UTC"}}}');
INSERT INTO public.audit_changes VALUES ('01a2c36e-5279-72c8-8c07-1c03accaf461', 9, '2026-12-29 20:11:57.194+00', '\xe0e1b0bb01dcb26492b1bdce71a98771556ea909aa07e66636e939d0cb27b211', '1e4408a4', '\xe0edef46a12eabedb2945523787e3a10f2851b982ec994864e8e5be9e9ee28d3ac89d7d3b9fc9deeb1433e6097f38d12e5310372440d36e39cb73beb702eb20b', '{"at":1798575117194,"by":{"id":"01a2c36e-5283-7686-bc29-af0c5f1cb2cc","email":"requester@example.com","role":"OWNER","groups":[]},"change":{"type":"webhook_created","webhook":{"id":"01a2c36e-5385-72df-9e20-c5b3af8d3fef","origin":"http://127.0.0.1:38863","format":"STANDARD","events":["RUN_COMPLETED"]}}}');
INSERT INTO public.backends VALUES (true, '\x1e4408a442a22bde53db0600d67eeb839f8c00841b66d653b3cd549a9f9eaf2084eb');
INSERT INTO public.checkpoints VALUES ('01a2c36e-539b-77d6-9e5a-54e6e98577f4', 1, 1, '\x0522503e2494e25d4b342d0ffcf5c90f3ef198586ec500a9b2ae311c995b5dca', '\xbf77bdec2477e2fe5569220ba83736dd', NULL, NULL, NULL, NULL, '\x0185d23b0ec2400c04d01319ad1dbcebed380194d4b6d7a142887c248e8f508a04298872ba19cd5b3a60a9c285110b21ee16fac12aa192773980493a285932985305ed93738f6ee4bea137c4738e718ae1142ffd3c7cf0c77df578b99eff73bccd3a2c935695526b6922c6c44709ed391f25d8d44c72416b5bb5538c132c61eb7715b703799dd95583525a861aacc0c9c35c8953a32fec6f');
INSERT INTO public.checkpoints VALUES ('01a2c36e-539b-77d6-9e5a-54e6e98577f4', 2, 1, '\xc10bef6484597bacf09abb253252f6b88f3111286f2acf7d48a41781ee649d1b', '\xe7fc1794185b40aabbaa7ece6fdb58aa', NULL, 'AWAITING_APPROVAL', '1e4408a4', '\xcaed3bb143c31ce74f4afc3f4e2f15f2a416c61368fbefd4bbf4aeefc5e9d84ea399dba4fd26f8d07c89655c5070a6a4257448dae35ec551540d443f0f1f3d04', '\x01b554416e833010fc8ae533547102182ae5173d1255365e024d8b91218a52e4bf575e682080d25c7af67a767667677a0e8c2771c843c678106f5709fdb5ef5dc4440ebbcc97810cfd2088992f94543ec828e27c936c13ae46396a715d2a821aa4f4351dd54fa97da013dbcc950aa752cd9dfc24c5dbc69fac9f44c162ac81f0fd41afe5c55b01a41657e25eeeb263a24c94ac46d16f9edcfcda8782f8243a273d236ce1a0dfdd700367f707191f3c2ab28187684eb87050658bb6ecb07692063de2ecb6ad476b61c417b46070ec41022d3f5c99476ba36b302d1e5567ed7fb0f6bae58f01db3523cc21b705106d8ea22abfd139d4a3970210c31c9b17548becf724a5b936b2540aaa943e6aada0725c1b7d36194e3c05b72e4ec7903fd81f');
INSERT INTO public.checkpoints VALUES ('01a2c36e-539b-77d6-9e5a-54e6e98577f4', 3, 1, '\xd742abc8d86837824c0b286398aff0e495ba11930d0b10896f97230a81653d6c', '\x5633fd9782659d841b11195c5cc24d07', NULL, 'PENDING', '1e4408a4', '\x9ee1ae5d03224ff155255c7e8ce4711ac22a8a05a30c9ac84d2fcb19d34a88a9aa76f7529242936cb9b6c6c1df7c1fdb56f433066ca645bb080df4dcee977406', '\x016dd3310e02310c44d11319c5496c271d2780928a22769c0e21169068f6ee0851c04ab9c11fe9cdb701a516124214a2340d9ab84c8c6d7832d0ac04391784d6b5832bb348a8b14adfda0dd8a22576a05812081706b558a18d6034d0349afd415dfcf6f4fbc397bdbfdac7c3ceae979fdee3e930c1bb5d93657e97f3fa06');
INSERT INTO public.checkpoints VALUES ('01a2c36e-539b-77d6-9e5a-54e6e98577f4', 4, 1, '\x8a6e835e2776b27c9cecfab2b759b2ceade309fc0cb7474156f76b55a7497e12', '\x2fe92bd90b86ed9cffe6800eba2efce2', NULL, NULL, NULL, NULL, '\x0175d1db1180200c44d18a9821e445ca2186f45f828efaa10e7670f7ecd5006a9d9501944d97418bdd283072e2569c9c0b518732c2a34c1751add64ce3cb723abffffd8542086f8286a3456e5e694a3248e354a89c76433eda3b1d8b76');
INSERT INTO public.checkpoints VALUES ('01a2c36e-539b-77d6-9e5a-54e6e98577f4', 5, 1, '\x9b12bf45cfda9739e22b8da4e398c0f21e6ab8fa22a39a58bbe08a13bfe72f19', '\xe8c3eadabc0a513ec40e57298257383a', NULL, NULL, NULL, NULL, '\x018dcebb0d80300c05c05dd25bc2f8f392716c1c243af6af10a247b909ee3b30463718339c653124ce714e3928358d543b535416cd7407b6b10fd4cf17abe176c755edbd3e');
INSERT INTO public.checkpoints VALUES ('01a2c36e-539b-77d6-9e5a-54e6e98577f4', 6, 1, '\xfa9b78b9db9633b491e6387dec0aa4ddd6e3cf05c2c18c1dabaef84bc7aab79d', '\xdbbca4c292f4cb6d5ca62cee495218d1', NULL, 'COMPLETED', '1e4408a4', '\x91992d0b59b1c3b4601632433e46a7ce2e73a7207f4d4766cd5cd5179c0cdba5d6871819ddc4e3a41b0bdc3a109ef9f9d3a0fd7fbf524a5a8c797035f60bfe0f', '\x0183b8c1d0dcd2c2d4dcd4d0d0dcccd812ab8350c33b203133450f29d07106a5a1017a609ae28c6600');
INSERT INTO public.checkpoints VALUES ('01a2c36e-5581-711a-af05-f77495537c63', 1, 1, '\xdf85dbff58098968fe096b6524a44da3ecbf748c7168dc7a833650898c06a684', '\xbdbed90f9a52c0af532587a5890eaa38', NULL, NULL, NULL, NULL, '\x0185d23b0ec2400c04d01319c59b78eded380194d45ec74b1340e423717c1452240810a51b6b46f3960cc84988099163e2af817eb0aa5083d5d18182d4c05122640b09b45446052d07b30dbddeef930fa3f77b7fe8bcf0ce6e97d5e3f174f8cff13c69bf545a554a4adc8a640ad4886ba1d88853d69c2532e676ab76f46184e5d8fa35bd9a77ddebf107e4b526090223eadc90a0544d2144252ee90dfb13');
INSERT INTO public.checkpoints VALUES ('01a2c36e-5581-711a-af05-f77495537c63', 2, 1, '\x15be3864298cf6c64225f582c8434745b502367c554cf044f1b722a15fb41742', '\xe1b86dd97efb8e0be79c07324051dcca', NULL, 'AWAITING_APPROVAL', '1e4408a4', '\xf5031d4f070f7e598a59617a1f2ab6074c45a6d684497a61dff9c9e774aa9a6be6f3c93109e2e60d23d502196111ac58b3d983bce4c97ecdd3793cb5c490f702', '\x01b554416e833010fc8ae5335498c43154ca2f7a24aa1c7b1368284686aa4a91ff5e7971130a519a4bcf5ecfceececcec881893ce3823326c42abb49e8af7927b94e56298838e5b988d77a23e29caf550c5ce90dcb8564597eb5a395e7a523e841419f0baa64a3a0ae4117d4ddf1892573a7f8d4aaf9253f48f132f107eb2751b0901508a37d4192df8c655ebc94405a7926fee557764c9c49f9cd28fac993cbbd8ea1206b620e6464842d3cf4ab171738fb3fc8781751a9020fd99d70e0a0ab1ecf72c0da491a8c88b3dd76116da595efd08345d9c102b37ff365116dad69c1f6b8548373ffc13a1a963f02b66f469847ee4b20c61e65537de1e5d0887e968018f6d83da15b64bb25053d18bbafb486a6a0f75a6b683cd7ce7c58858aa7e0cec7e935e477ee1b');
INSERT INTO public.checkpoints VALUES ('01a2c36e-5581-711a-af05-f77495537c63', 3, 1, '\x6c0ef213365594e4f4a15cfa297218b808d75dfc71890a67edd5a95e31c1983b', '\x35414a19ae7d7e81178e1f91ee105654', NULL, 'CANCELLED', '1e4408a4', '\xcd4515fe5ffcabf105b8c8b3d6c4c8ba2e36fc85bac65149c52bc7c377c0033d04a82d037b4f324918748846954b4cbacb7a112d01f9ae050c48b78f82ce2503', '\x016dd23b0a80301084e11345dc846493ce1368691d87b5f28151c1e3fb2a14f102c30ff3dd0dc4c15bb644ccdefc06210e90aebba65e1a738a1ac689b2da1bc5ce3bd5400715db1cb625341a78d14b32ad322f920ad9e2f97086b17f3c5675f9e57824ee');
INSERT INTO public.checkpoints VALUES ('01a2c36e-55eb-72a0-80b0-0d8bdd1a7c65', 5, 1, '\x2080558e3db2415dc8109fbe66bf7b267b7fbebd6d51ef69364c76943abba3c7', '\x232633bbeabb02c27429c70a6b43df32', NULL, 'COMPLETED', '1e4408a4', '\x79d970d8fc32a298511e7c90e97a48272504ba85aba85e531be61ad0b4e5e63b6dcc34972d4b217df475c77b4d79e0af33a94bfc3586d018e010e944d1d7de0d', '\x016dd2310ec2300c85e11319d929b1938d13c0c86c1b67438814248e8f0a435b291778faa5f7fd1b486ac99289a4ca7118145de7dfce862292269f3820a732817061304f15b4a1e7466ec97de3aec7f31df32bfa293ebadc7bf0c77dc578b99e0716f771cc03656b460e03498a50d01050919ade588c7827f10b');
INSERT INTO public.checkpoints VALUES ('01a2c36e-55eb-72a0-80b0-0d8bdd1a7c65', 1, 1, '\x0828f4693d32c37542b63aae6acb1583aa2ed731a9ae3ed4b712cb815d88ce6b', NULL, '\x04c2ca2870e84f8c149ca277379305686921f5ddec2f4c18cfec98128f39c9da', NULL, NULL, NULL, NULL);
INSERT INTO public.checkpoints VALUES ('01a2c36e-55eb-72a0-80b0-0d8bdd1a7c65', 2, 1, '\xa5fb7f34d5d29bdeb270af69c27918a145b0a781332b642d1364f2b428a140a7', NULL, '\xf40aed463ec910c85dd15e6a84f3e56f8f3a1fc302de2b2289727d09b92fb83b', NULL, NULL, NULL, NULL);
INSERT INTO public.checkpoints VALUES ('01a2c36e-55eb-72a0-80b0-0d8bdd1a7c65', 3, 1, '\x368f69d83db62c4be364e605e712331c2dbbf9c9bf7fa23ac8b27ed71074366e', NULL, '\xebd9e22ba6d419f9136ee9cc09f911e46382df67917c5150a2e1836c26bb9b65', NULL, NULL, NULL, NULL);
INSERT INTO public.checkpoints VALUES ('01a2c36e-55eb-72a0-80b0-0d8bdd1a7c65', 4, 1, '\xd1e0706497f8d3d92faaaafe195c64603021730b19e0bebe9d3a205da1c27b88', NULL, '\xbf7e0054555ead02f62616e5e43dfbd469e1f493353cb7b84da9c76b0f62d947', 'COMPLETED', '1e4408a4', '\x45ed0b527edf649b1c7d5e79373dd13442afc5f48901365a449e772935e76de9dd462b0c90b5de8b0c97f555c09347888db773d304625c4299e9ba105d0a4f0d', NULL);
INSERT INTO public.checkpoints VALUES ('01a2c36e-56c1-73fc-963e-2abf0b16b578', 1, 1, '\x7236c437560905bf5bfb4e6b54856e766ca3ba2779eb464c97cfdae5cfa87244', '\x3c9b0a2f2cceb05e44ed60effb181700', NULL, NULL, NULL, NULL, '\x0185d2310ec2300c05d01319c54ee3241b278091d9711da91208d11689e3a3d2a1418018bdfdfffdd60c18730a31202687e96ba01fac1c0aa9678340c943e4c450943248751a2a6a21d586de68b7bb4db38d7b7bc8f2e19d5e2f9bc7e3e9f09f633f8ccbac2d4a4a8e8a4412f24945faaea2ef725f8b6445356dd1ce36cdb01e2ddf2ac3f955ef03f156911521faaa90d91b50d0c039d78e39bc417f02');
INSERT INTO public.checkpoints VALUES ('01a2c36e-56c1-73fc-963e-2abf0b16b578', 2, 1, '\xa8a22eafcfac5777944604ea0977eabd7f07196d16855839386d521a61346e8e', '\xc5e38f8b9caefb0ca0a9479dc61787d2', NULL, 'FAILED', '1e4408a4', '\xa7b24fb1fc066417dd802d160b7a23f4df964353170742dda4e1020e450e8ad6f5c8e411acc44a2d7aad015be1a0cd5723d349b0cf58cc4bc479bc4967a3bc05', '\x01d5933d0ec2300c85afe2ad4ba95289d29f9585810155654455485c1ab5a42276100b77470953252ec066cbcff627ebf9cb9097755594459e576257ff040af7ee0769e6382c04dec5556ad1a16eec53ce46f70e1f1e8957d66024de44d33470e8ba136c8568a0c5c113ea0cf623aa097844c0172acf8b4b08a23c85ab2484737b04693510321b7ba33466a1213c1e25406ac4bba46c65a13f80bdbc3f');
INSERT INTO public.checkpoints VALUES ('01a2c36e-570b-72e3-bbc8-072d50bd0a1b', 1, 1, '\x3ae2ceafd2685e46fa37f57e32d987f4abe1f4804f095bac4066afc05bd9ac16', '\x210309247c5ca6a47b43c2c91e63e6bd', NULL, NULL, NULL, NULL, '\x0185d34d0a02310c05e01345929436ed4e2fa04bd74d4871e130cc1f787c11116760c46576eff1bebc3390941c2512652cb41be8072ba4ca169243e41c40524ea0c6056a438b8d4cd96c456ff461f169f6f1e88ffa5af8607df7f578b99eff731c967e5cba0d4af7925a95828ab1a136e626ad3206774cceb2463bfb34c3fb58f3bdd57b3b7dbe6987f2b7a8a082b00750b50cc8543405d44ab2e1fe04');
INSERT INTO public.checkpoints VALUES ('01a2c36e-570b-72e3-bbc8-072d50bd0a1b', 2, 1, '\x45da00103523b98579fd3ab2e65d088d3020a57792df1a8b3fb846f76bbe3c7e', '\xe7ff2631649bc970725f8cbc829f15cc', NULL, 'AWAITING_APPROVAL', '1e4408a4', '\x0c4f242a51d5021b4d933bbe36848b399a0115d61339120d9383d89648184060667dcfda7c96bcf875e7382d81ed3349d2ba80bd050f28d693710709610af60a', '\x01c595c16e83300c865f25ca1926120a944a3dec1d761bd51420296c2d6101547528ef3e39646d0655d7dbce18fbb37ffbcfc44092741d2511216b42c39b407fcd3b0e8b58e491f00396337f95d0c04f0bb6f2d3800a1a966918c7f1558e969d978a180d32bcc970c50ee2d9ae7686f51da94830172b72d59a1ff3839497a13f18efb8c1a2330b0c304e57b01f4bd778a9386ad919c1975f0ee2e843e84d43fa7195cbd54ed6c00e480a3441991290fa0dfab3d8f08f81de7998159683751fd6745e8d556ce4a9e10a423e07a98623de50908497756f6e7734a91ccb980ace0e407bb8658a1d79cf95198c1549e6ef10e6e156c996abde6cdea8f53f34e58dcb84b634b0200285fb8a23a9f6aca9bfccf5610f9f2a6e4aa87df764e446db2dcab0902aafcb923719be4756f2065ae9e4a00a331037b9064bbe3e143bfd0d');
INSERT INTO public.checkpoints VALUES ('01a2c36e-570b-72e3-bbc8-072d50bd0a1b', 3, 1, '\xa27a31ba4c31196fcbf5711c3934a52ba1308549e7b5698e8cf2e48200fb22ab', '\x5bd3d70889e57c6bb2693b98a45ff3ed', NULL, 'AWAITING_APPROVAL', '1e4408a4', '\xd0aaf96add33ede5eaf7412ea2edd2f5acfb48ffb557e444644a546ebcb5b9636bc8d067512f17de9d5072c01c6a759bf4dce18f2c564ddb167d8c8a1f0c1d05', '\x016dd3410a02310c85e113459aa44d9b9d27d0a5eb34b63b1d1c1df0f88328384a6ff03ff8debb01b3969413624189c3a0814b61975e538760d520660aa06e113450273e2b8bc8afdd8046ced2205161c85204aa9382f5e0a9a35772df409ddb6d69f7479bf7ed692f0f3b9f2e5fbdc7d36180f76f0d6defe2d372fd985a01');
INSERT INTO public.checkpoints VALUES ('01a2c36e-577b-71fa-b8ab-3b7984b8cbce', 1, 1, '\x4494de4f38fc189fdff757348beed154660c817f00ebf8c76e4d08476babf9b4', '\x78ce7490a7d6430560112ee72aa4cbc9', NULL, NULL, NULL, NULL, '\x0185d2c10ac2300c06e0278aa4296dda9b4fa017c17313d2db1cdb3af0f1750cdc8489c7dcfefcffb766709c53e0e05c22f487817eb04257487d3408943c704c11442943a9a8a13a1552ddd11b6d986d6a369eed5996854fda779bc7ebfdf29fe330f7e3dc7da134cbb116ce28182a4a25aa5c0ba137c368c47bb4cda606ebb1e7fbb067bb2d560f186f4f320a309907114d80e4b2448f521c7fa8d3bbd417');
INSERT INTO public.checkpoints VALUES ('01a2c36e-578d-7731-9d3f-3a5873a8f055', 1, 1, '\x3871f411098d612d3ea63c1e82ead9bb2dfb0bac8a73bd6d8a015060e1e29dad', '\x1531bbb86e585c4670eea790c5af5899', NULL, NULL, NULL, NULL, '\x0185933d4e05310c84eff26a8262679d3854700128a96dc7d906046f7f248e8f9615bc4580283d85359af966f700a53215026044f8d5d01f584510b4943d10720a25730e6a5883f468d4c114cd0ee84d7e5e7d5e7cbaf537d91abeb697e70b8f0f8ff7ffe3f82ad3261ca1741eba6065ead1d1a07186a8385003a164118ed02e3e2f613fae4ef3aa77e36765e32ad396d5cd896b2d8d59096960974e7960271555ce05b47dfcfb22bff9938fb287f3630297800ab7504a82505bea2115aad9aa31387d9bc93b');
INSERT INTO public.checkpoints VALUES ('c68bdd36-abab-5c0b-81fd-3287ddd56e46', 1, 1, '\x322eb94351296a4a57ee586021e002730dfe8f6dd8f9bd4ef6e6995ec281b216', '\x232f992059219eec3fb699089c7ced25', NULL, NULL, NULL, NULL, '\x0195d33b52c4300c06e0bb6cbd66623bb2e40e2e0025b52ccba10864378f8186bb43084b321318a074234bfa3f2d3d588c0408d69283f06d433fb0aa2c3bf1410d38f206030593c445c3a51228569213d9d0ebf53ce9306a7fad2f3c277c25dde3eaf1eefe76cf71a76afd13291b446f4dccbe188f10834421abb0cadb7b6e26ee979dacac2946cc44091cd4a45c20d4a49038250a6853deb21f7518cdf2381e8629dd3497d02f95ff58efeb76b2b6daf0b25e6edbee999f64cef1f5783871ffd97d3ffd323e03a1672a15c0160e49c96c359ae2733675a56862ca622a8ade850ab54ee923826efc4ffdaca7f161beec77446f');
INSERT INTO public.checkpoints VALUES ('01a2c36e-578d-7731-9d3f-3a5873a8f055', 2, 1, '\x5c537295f7efcf9513f4862d9a1b15d702cfd3eff56f35773b13bee580e18c54', '\x18d4352946421f7c9a7fe05deb6c122a', NULL, 'SUSPENDED', '1e4408a4', '\xc4d81f770220cfe124b5c3b45bb75f10631c43cf422dbdbb2ba81d06598929c26e90f314dd39d1a1325198c59bf9b16efa4ed9753347e22fe5280c57ac06120a', '\x018d93416ec2400c45ef92752dcd24e3190f67c9c61e3b80140182a0aa0bee5e25a92081aa65e9cdf7b79fdedcc1a74c98d07baa117f2df4dfbfa974cade32748d2a046709b2680147b9a9a34b16441e384efcf54a6462d0569bb652eb6dcb83695bddfee0e4dd33295ca2baa72cdff866cf15cb69e92af0f65195ddfec7cf1249549b082c2c80c50990ef149a9a92aa62b410c70abbe3be4c473c0bb6bdf27986f4f08c724e4a24586320e30e63204361118ac98b2e3d1cec32c03c8cfaf6fdf1930fd3aa91f037');
INSERT INTO public.checkpoints VALUES ('c68bdd36-abab-5c0b-81fd-3287ddd56e46', 2, 1, '\x65a27ac9a30675506264490fd8e9a59888f28557d7e2f42b877c51ac5f6d0e0f', '\x01f2d3c037168839759721e1575f1464', NULL, 'AWAITING_APPROVAL', '1e4408a4', '\x36e9be9cfa2f5315b62f9ac54323bc115db2e40cce1f2d34fe77ac9b70e13b387f8d7b91425eba5936437391381398fbb5f102e7f9fa656c2bf59f52c97fa906', '\x01b555d16e83300cfc9528cf3091149a7452ff628f5493210eb07505a54c5387f8f72986ad142ab6973de39cef7cf63170106aa7139508a1e52eba4be84ff34e2c641b8591cc504ba172256ca68d8aaf3e3470595a41c34ff963ca0d1eb180164dca7b1e70bfdc95414703b0b9d0893232b4a86418c75b13426ee330868db032df4ad8252ba68a686e6b32f5757ef6bfe9b9f565a57092140bf123453afb51b85f9c659c3c95c81ab830ffe5265a26c6697d37a9bee3e6e79c87cc8023ab2d1b18510b0ffdecc58c9cfd1b627c0838e4230f38bfd288d1542d5d6d47b593b0181067abdf07bc01076fd8a223d9e3d0ebecc59791d10dba9676aeebfbff601d74cb1723b66fc684476e4b64b52be0547dd261f1807f944818ae383f905b6cbf6729b7b5cb2a63f094f2b5d6064f9eebb97e7739299e82f73e6dafff8043ff05');
INSERT INTO public.checkpoints VALUES ('01a2c36e-578d-7731-9d3f-3a5873a8f055', 3, 1, '\x423b0e43046a3a01f85a49c735abcc9284486d1a01374759d6072279a238d81b', '\xe8245a6f386ecd7874c1ded982e9ac13', NULL, 'AWAITING_APPROVAL', '1e4408a4', '\xa0d14a17ad825d9fd0a129882087eec4f73875dd2a16ddd976fdad689b604a0902d21d293bdfb0ffa51b476f308532802400f2538fbaf62d9a9ef7288571c00a', '\x01b554cb6ec32010fc15c4d954c62ff0217fd163aa08d8f5a34d83451c5569e47fafc0344d9c34874a3db3ccceeececccc818b5a96a2e45ce669759790e9fa2d6c1c0e36aaeb4c4c9a0614c79a3539002b5214acd660582aeb3cab528185d651ce57884ba38501cb46e95c609a6994191746f0464b10c5cd261e145e787350c7e561c2a583d1b6d8aaa0b07b067eee900cea48fccb95997f56954979371bbe0d7e36d0ec52b525b62133a3d0c2436ffc3091b3ff1318bf245499c843eddf825211fa31f8e4146a2fec39232ec4362574504ebde3882e8c1d976ef5ab2f4be8e0ec806e0c573e4dd37fb04e4eb73f22b66f46b8471e3b24d6b56ad77f0629d3847e7418305cbb7f0ad722ab1559d3c63add03e06e4d1fb506dc79ae7b7b70264c7c093ef97c3ba76e32abdaafc71de6c43295d40079c594569a9526d54cf206589e490100658545456344468db507e5e00f96987e0f209e2e23a8f45efd02');
INSERT INTO public.checkpoints VALUES ('01a2c36e-57f9-7660-aeee-4bfbdcf6617d', 1, 1, '\x550ebc2b7d9a3861cb57f3c0272791a6f6252a0da2b1d8c61545064e89c8988c', '\x5733d6e27548082535b029bcf71a0f7b', NULL, NULL, NULL, NULL, '\x0185d2c10ec2201004d02fc2c002bb70337e801e3dc376510fa69152a37f6f4c0f6d931a8f739bc9bca983a1183c79638285b859e8072b6d12b045511e825584015566882a15cdbe18cec0bca057e531cad0a4eee595be0fefb8bfcf1e4fe7e37f8eed5a6fa5bd572aa92bc97a64b2da051ba94020b0da790f9838d3526d93a1a9292cfdf64fa987b1bb48db923cefa41215216a954444391f4d8198301bb7d2fe01');
INSERT INTO public.checkpoints VALUES ('01a2c36e-57f9-7660-aeee-4bfbdcf6617d', 2, 1, '\x9fb9d1e75931504960cd85d55a95d804fc1df6689f7e41265a4f84a4789e9448', '\xe9e619bbbaa44d06a3eb8f2ba5e1748c', NULL, NULL, NULL, NULL, '\x018dd14d0a02310c86e1bb745f68da264d66e939baa94d70a9880a2ebcbb322338fe30e309be97ef991aa0086341004e587e06adfd2d5b4bdd80bc62229f49c00b26f1454be8d13492c417c7a15dbf454683ea86eaf6173b6ecebab35375b70528089f54b862f567e61be538e98659d5822e071414518e0441b045e614bb89760dd4727eeacf0f0f0f863b');
INSERT INTO public.checkpoints VALUES ('01a2c36e-57f9-7660-aeee-4bfbdcf6617d', 3, 1, '\xa3347e00a8d1722bff20d61a5718469d76536cece694d7a9e2879e07db8ab2fc', '\x2ad03e9700ea5e94ef054aa1102cf4ab', NULL, NULL, NULL, NULL, '\x018dce310e80300805d0bb74271128d07f1c2d0cddbcff648cbbe93bc1fb0e1c1816c63cd4fb660857e92c764a53a7ee60822928328e2995e2909fafee86db7dae6ceff501');
INSERT INTO public.checkpoints VALUES ('01a2c36e-57f9-7660-aeee-4bfbdcf6617d', 4, 1, '\x618421c93fb470d129609a7a975f702e119b5de45df8b22b41037591c068d359', '\x879ab513f0581d084ccc455562cd42ed', NULL, 'SUSPENDED', '1e4408a4', '\x9aaad57542fee6aee4a75ce979b23e97b6304e9a9dd905d898279048dc3f39f84db6d762e74edb03efff769dbadde8f4f5fe6e480814a66393c36702ada63302', '\x0183b8c1d0dcd2c2d4dcd4d0d0c2d8dc00ab838a4b8b0b52f3204641d89004518d48db4ea12eeeae21a04491595c0c8ed368a5124810c682ac0200');
INSERT INTO public.checkpoints VALUES ('01a2c36e-5838-75fa-a8ee-b51e09285b42', 2, 1, '\xce8797d8896d148e6667a3fe4fa13a761e0bd4af4cb9faa07a3ab2b0c64131c4', '\xa1575378dc0d84beca35d8451ca3cf94', NULL, 'AWAITING_APPROVAL', '1e4408a4', '\xb68f8777569acccf2d3db43fb3c5bd548bc82f4c0f9b43b90c35509a7f92b1f26ce6f9777ff08e73218602fab5b8998df84318a320c9884940a1185af5574503', '\x01b554cb6e833010fc15cb67a8700a0157ca5ff44854adc104fac096a1aa52e47fafbc5062024a73e9d9ebd9d99d9d1939b09467499a3096c52cda24f4d7beb94801b84c42c6aa7d183f964528f69085a988a36ac779c177ec228786f35a11d420a74ff97cd639b53764724c974225be52d746be93e1bcf03bebbd24584d35115e18752b2d9e6b49349c897b592487a74b946d06d16f9acc6e1d3bc13b51151909610b07fde2669b28bb3f48f8185028261ed0bde1be65d9f468ca016bbd2c1811af2edb065483810fd94b83534f0a28f1eaca02aa8dd2d2f4785283b5ffc13a18d63f266cd78c3087dcd792287382b6f946dfd0807ed51231cca97b40b1c8e140725a29239ab2946d4e6fb52e65ebb876ead31438b10f6e5d985e22fe687f00');
INSERT INTO public.checkpoints VALUES ('01a2c36e-587a-70a3-a441-a8b745d41315', 2, 1, '\x202164d85d05a83bb5ec2211bda3d75d7358f4d3b85af3db5002fdc0b47a7e93', '\x18b571d49fc07110e2bed6b06d4e8f51', NULL, NULL, NULL, NULL, '\x7b226174223a313739383537353131383532352c22656e7472696573223a5b7b2274797065223a2273747265616d6564222c2274657874223a224c6574206d65227d5d7d');
INSERT INTO public.checkpoints VALUES ('01a2c36e-5838-75fa-a8ee-b51e09285b42', 1, 1, '\xb742b5336eeab1a3290bb448ee632122c3905acbf3877b6e2551f3c8ad29e378', '\x323d7e59a485ad725e44db1a015b1eb4', NULL, NULL, NULL, NULL, '\x0185d33d0ec2300c05e01319254e9d381b278091d9761d2684e88fc4f111aa448b54c4e8ed3dbdcf4b86582a53a1183955dc0df48355888296b2032127289933a8610569c1a8455334dbd01bfc31fb38f970f4a7bc173ed8fdb67a3c5f4eff395e6719964aab4aaeb5f4cc4a481dbb34ca1d3ba9a8722e51fbaddac9c7099663ebf7f34a3b8ed7969c180a35016177d014421f90328a7d597f01');
INSERT INTO public.checkpoints VALUES ('01a2c36e-587a-70a3-a441-a8b745d41315', 1, 1, '\x07ca5d92a884d5bfd22157127bf06b64ab10a5387d352551fc0583f12f462dd2', '\xf436a4a00e8f0a72f95a825ecf315634', NULL, NULL, NULL, NULL, '\x0185d2310ec2300c05d01319d58e533b1b278091d971128901214a91383eaa3a3448458cdebeff7f6b0694a45122a272d4dd403f580d68e461ac104903c8a82364a704d6068f0d3d937b476faa8f577dce753ad6b72d0b1ffc7edb3c9e2fa7ff1ccb755a6aed51920e944dc828a89b156e183895962d397af51eed5c9f33ac47cf7745b948dc71bc7da992404408323b0305cead512e5ce297f50f');
INSERT INTO public.checkpoints VALUES ('01a2c36e-5940-7087-bb9f-f127dc51a6ca', 1, 1, '\xbe8ec6017828c930b1b9a185dd7a4a6baed31f158d1703a5a94f8e96cb2f8327', '\x0cd5b2f3c5fa47f94dc89385c18634db', NULL, NULL, NULL, NULL, '\x0185d23d0ec2300c05e01319c54e93381b278091d9711d8901a1fe491c1f950e0d02c4e8edbde76fcb80297348019163885f03fd60e550487d3408c41e52e40845298354a7a1a216526de88d362c36cd361eed21eb870f7abfed1ecf97d37f8efd755c676d51123b2a9248c8b38af45d45dfe5be16c98a6adaa29d6d9a613b5abec362cbabde07e2bd62ee1c24c7094ac9154c858c25f8caf50dfa13');
INSERT INTO public.checkpoints VALUES ('01a2c36e-585c-76b6-93ee-3c937f21f23f', 1, 1, '\x78c5402b3912dc195f95623d7c86bb9840c3c6a451f4d4b8b25bae016db1d022', '\xf62e9ee7c4958df6c102d6abd1629a84', NULL, NULL, NULL, NULL, '\x0185d2310ec2300c05d01319257693381b278091d9711c8901106d91383eaa3a3448458cdebeff7f6b069f328714bce7017937d00f56ce0b2a4583804c902247288a19a4390dcd6b41d58ede68cf974db38d477bcbb2f0411fb7cde3f972facfb15ec7a5d61e25b2c32209058955a40ecdd3906b2b92d5ab698f76b66986f5e8f94e76af8bc31dc5db8f1c14522c1132990195818c5c6db1862fe91f');
INSERT INTO public.checkpoints VALUES ('01a2c36e-585c-76b6-93ee-3c937f21f23f', 2, 1, '\x1a788c3bc23e98c7fc7e552120d51cc2503f7544147f9b6b630d1c7cf5e645b4', '\x831065a3c4b16a3dfd4ba307d9666de4', NULL, NULL, NULL, NULL, '\x018dd13b0ec2300c80e1bb648f14873876384b163b8f8aa5426262e0ee4033a0026a7b01fbb7bfd100941809013844f81bb4f76f6ac5154c604fa9b00dc2dd4ae56481932a6af3b5f387e32af75f91c5209b7336b736d7cb3c65f3d85002f7ed843b50071b578ecbcaf7fd2369c3b5768a54c507e71b51f184109b43d62841754c5ebf1afd0be009');
INSERT INTO public.checkpoints VALUES ('01a2c36e-5838-75fa-a8ee-b51e09285b42', 3, 1, '\xe0425559b5d40645442631318090303e55ee014e7295a04024589cc32a4a0820', '\x679bee9dfa7415fc6d58d30d88b70309', NULL, 'PENDING', '1e4408a4', '\x3d5bcddfd9422022b2190f6b2af8568eac9a4ca535731e092a6d41c7f5f6ef9be5e832949e18395e8e2153bfceca158bf3ab1f52215675d78f89603c3ad1c70c', '\x016dd3310ec2300c85e11319d94ee3c41b27809189c131ce8610052496de1d21065a2937f89ff4bd5f0315adb964a22a0987410397da8a994606a22e30a58b4313ab50da849d555d99b676918c3d4940e69aa0481568ce0ad6d173276fecbe823ac7fd158f67ccfb78dbd7c3ce6fd7bfdee3e930c0bb5dc338becb79f900');
INSERT INTO public.conversations VALUES ('01a2c36e-539b-77d6-9e5a-50cebca250d2', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '2026-12-29 20:11:57.214+00', NULL, 'guarded', NULL, NULL, NULL);
INSERT INTO public.conversations VALUES ('01a2c36e-5581-711a-af05-f04f511a57f9', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '2026-12-29 20:11:57.7+00', NULL, 'guarded', NULL, NULL, NULL);
INSERT INTO public.conversations VALUES ('01a2c36e-55eb-72a0-80b0-0a01fad67b16', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '2026-12-29 20:11:57.804+00', NULL, 'direct', NULL, NULL, NULL);
INSERT INTO public.conversations VALUES ('01a2c36e-56c1-73fc-963e-25c5699f4665', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '2026-12-29 20:11:58.019+00', NULL, 'direct', NULL, NULL, NULL);
INSERT INTO public.conversations VALUES ('01a2c36e-570b-72e3-bbc8-0219b630ba17', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '2026-12-29 20:11:58.093+00', NULL, 'quorum', NULL, NULL, NULL);
INSERT INTO public.conversations VALUES ('01a2c36e-578d-7731-9d3f-37596c9c81e5', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '2026-12-29 20:11:58.223+00', NULL, 'parent', NULL, NULL, NULL);
INSERT INTO public.conversations VALUES ('01a2c36e-57f9-7660-aeee-4591f29a6b14', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '2026-12-29 20:11:58.331+00', NULL, 'thrifty', NULL, NULL, NULL);
INSERT INTO public.conversations VALUES ('01a2c36e-5838-75fa-a8ee-b300d02562ac', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '2026-12-29 20:11:58.393+00', NULL, 'guarded', NULL, NULL, NULL);
INSERT INTO public.conversations VALUES ('01a2c36e-585c-76b6-93ee-3b43e30df6d5', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '2026-12-29 20:11:58.43+00', NULL, 'direct', NULL, NULL, NULL);
INSERT INTO public.conversations VALUES ('01a2c36e-5879-7772-b4c4-234bff2bd4d5', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '2026-12-29 20:11:58.462+00', NULL, 'direct', NULL, NULL, NULL);
INSERT INTO public.conversations VALUES ('01a2c36e-5940-7087-bb9f-eca2e8a53f8f', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '2026-12-29 20:11:58.657+00', NULL, 'direct', NULL, NULL, NULL);
INSERT INTO public.members VALUES ('01a2c36e-5287-7548-bd16-24bb43675c38', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '2026-12-29 20:11:56.921+00', 'OWNER', '{}', NULL);
INSERT INTO public.members VALUES ('01a2c36e-52ab-77de-ba9f-783c3d2ae2a7', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-52a8-7600-9f6c-32855b30eef1', '2026-12-29 20:11:56.964+00', 'OWNER', '{}', NULL);
INSERT INTO public.migrations VALUES (1, 1800000000001, 'Tenancy1800000000001');
INSERT INTO public.migrations VALUES (2, 1800000000002, 'Agents1800000000002');
INSERT INTO public.migrations VALUES (3, 1800000000003, 'Runs1800000000003');
INSERT INTO public.migrations VALUES (4, 1800000000010, 'Audit1800000000010');
INSERT INTO public.migrations VALUES (5, 1800000000020, 'Webhooks1800000000020');
INSERT INTO public.migrations VALUES (6, 1800000000030, 'SignIn1800000000030');
INSERT INTO public.migrations VALUES (7, 1800000000040, 'Files1800000000040');
INSERT INTO public.migrations VALUES (8, 1800000000050, 'Schedules1800000000050');
INSERT INTO public.migrations VALUES (9, 1800000000060, 'Limits1800000000060');
INSERT INTO public.organizations VALUES ('01a2c36e-5279-72c8-8c07-1c03accaf461', '[{"on": "tool_call", "name": "rule 1 of the organization", "when": "args.input == \"forbidden\"", "tools": ["pay"], "action": "deny", "source": "organization"}]', '2026-12-29 20:11:56.921+00', NULL, NULL, NULL, 'Example', NULL);
INSERT INTO public.runs VALUES ('01a2c36e-539b-77d6-9e5a-54e6e98577f4', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '01a2c36e-539b-77d6-9e5a-50cebca250d2', NULL, NULL, NULL, NULL, '2026-12-29 20:11:57.214+00', '2026-12-29 20:11:57.64178+00', DEFAULT, '2026-12-29 20:11:57.248+00', '2026-12-29 20:11:57.642+00', NULL, NULL, NULL, 20, 10, NULL, 1, 2, 6, 2, 0, NULL, NULL, NULL, false, false, false, 'COMPLETED', 'guarded', NULL, '8997d88b52548eaf5648e5babb8671bd', NULL, 'test-model', NULL, NULL, '\xfa9b78b9db9633b491e6387dec0aa4ddd6e3cf05c2c18c1dabaef84bc7aab79d', '\x1e4408a48e2162f4457a67d59c6df2efdb0dcb53', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[78]', NULL);
INSERT INTO public.runs VALUES ('01a2c36e-5581-711a-af05-f77495537c63', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '01a2c36e-5581-711a-af05-f04f511a57f9', NULL, NULL, NULL, NULL, '2026-12-29 20:11:57.7+00', '2026-12-29 20:11:57.780309+00', DEFAULT, '2026-12-29 20:11:57.716+00', '2026-12-29 20:11:57.78+00', NULL, NULL, NULL, 10, 5, NULL, 1, 1, 3, 2, 0, NULL, NULL, NULL, false, false, false, 'CANCELLED', 'guarded', NULL, '8997d88b52548eaf5648e5babb8671bd', NULL, 'test-model', NULL, NULL, '\x6c0ef213365594e4f4a15cfa297218b808d75dfc71890a67edd5a95e31c1983b', '\x1e4408a4f4429365192e6b14e9ac55e584d2a24b', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.runs VALUES ('01a2c36e-55eb-72a0-80b0-0d8bdd1a7c65', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '01a2c36e-55eb-72a0-80b0-0a01fad67b16', NULL, NULL, NULL, NULL, '2026-12-29 20:11:57.804+00', '2026-12-29 20:11:57.962971+00', DEFAULT, '2026-12-29 20:11:57.815+00', '2026-12-29 20:11:57.856+00', '2026-12-29 20:11:57.966+00', NULL, NULL, 20, 10, NULL, 1, 2, 5, 1, 0, NULL, NULL, NULL, false, false, false, 'COMPLETED', 'direct', NULL, '2802ba72a238caad4f1349dfba9c1cec', NULL, 'test-model', NULL, NULL, '\x2080558e3db2415dc8109fbe66bf7b267b7fbebd6d51ef69364c76943abba3c7', '\x1e4408a460983a3796b1b660a598ca4941dd7a67', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.runs VALUES ('01a2c36e-56c1-73fc-963e-2abf0b16b578', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '01a2c36e-56c1-73fc-963e-25c5699f4665', NULL, NULL, NULL, NULL, '2026-12-29 20:11:58.019+00', '2026-12-29 20:11:58.070999+00', DEFAULT, '2026-12-29 20:11:58.033+00', '2026-12-29 20:11:58.071+00', NULL, NULL, NULL, 0, 0, NULL, 1, 0, 2, 1, 0, NULL, NULL, NULL, false, false, false, 'FAILED', 'direct', NULL, '2802ba72a238caad4f1349dfba9c1cec', NULL, 'test-model', NULL, NULL, '\xa8a22eafcfac5777944604ea0977eabd7f07196d16855839386d521a61346e8e', '\x1e4408a440610c4d33a2cbb34002e2689c03d6f1', 'invalid_request', 'test-model: HTTP 400: Refused. Check the executor''s model, base URL and settings, and the tools'' schemas.', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.runs VALUES ('01a2c36e-570b-72e3-bbc8-072d50bd0a1b', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '01a2c36e-570b-72e3-bbc8-0219b630ba17', NULL, NULL, NULL, NULL, '2026-12-29 20:11:58.093+00', '2026-12-29 20:11:58.161189+00', DEFAULT, '2026-12-29 20:11:58.102+00', NULL, NULL, NULL, NULL, 10, 5, NULL, 1, 1, 3, 1, 0, NULL, 1, 0, false, true, false, 'AWAITING_APPROVAL', 'quorum', NULL, 'ee96fa790b05f0bf22f7fa203ee06e27', NULL, 'test-model', NULL, NULL, '\xa27a31ba4c31196fcbf5711c3934a52ba1308549e7b5698e8cf2e48200fb22ab', '\x1e4408a4305b5ff3b0f8a089829a57c4bbdb7ea5', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{role:owner}', '[{"excluded": ["01a2c36e-5283-7686-bc29-af0c5f1cb2cc"], "principals": ["role:owner"]}]', NULL, NULL);
INSERT INTO public.runs VALUES ('01a2c36e-577b-71fa-b8ab-3b7984b8cbce', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '01a2c36e-570b-72e3-bbc8-0219b630ba17', NULL, NULL, NULL, NULL, '2026-12-29 20:11:58.198+00', '2026-12-29 20:11:58.197524+00', DEFAULT, NULL, NULL, NULL, NULL, NULL, 0, 0, NULL, 2, 0, 1, 0, 0, NULL, NULL, NULL, true, false, false, 'PENDING', 'quorum', NULL, 'ee96fa790b05f0bf22f7fa203ee06e27', NULL, 'test-model', NULL, NULL, '\x4494de4f38fc189fdff757348beed154660c817f00ebf8c76e4d08476babf9b4', '\x1e4408a4b064aec5830f8c02637b5a8537d17b84', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.runs VALUES ('c68bdd36-abab-5c0b-81fd-3287ddd56e46', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '01a2c36e-578d-7731-9d3f-37596c9c81e5', '01a2c36e-578d-7731-9d3f-3a5873a8f055', '01a2c36e-578d-7731-9d3f-3a5873a8f055', NULL, NULL, '2026-12-29 20:11:58.257+00', '2026-12-29 20:11:58.291977+00', DEFAULT, '2026-12-29 20:11:58.283+00', NULL, NULL, NULL, NULL, 10, 5, NULL, NULL, 1, 2, 1, 0, NULL, 1, 0, false, false, false, 'AWAITING_APPROVAL', 'guarded', 'parent', '8997d88b52548eaf5648e5babb8671bd', NULL, 'test-model', '8cfda1e9-f3dd-40e7-9bdc-08932607e4bb', NULL, '\x65a27ac9a30675506264490fd8e9a59888f28557d7e2f42b877c51ac5f6d0e0f', '\x1e4408a436b60e476ed0509f093020fe1201cab4', NULL, NULL, NULL, NULL, NULL, NULL, '{"guarded": "8997d88b52548eaf5648e5babb8671bd"}', NULL, '[{"excluded": [], "principals": ["role:owner", "role:admin", "id:01a2c36e-5283-7686-bc29-af0c5f1cb2cc"]}]', NULL, NULL);
INSERT INTO public.runs VALUES ('01a2c36e-578d-7731-9d3f-3a5873a8f055', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '01a2c36e-578d-7731-9d3f-37596c9c81e5', NULL, NULL, NULL, NULL, '2026-12-29 20:11:58.223+00', '2026-12-29 20:11:58.291977+00', DEFAULT, '2026-12-29 20:11:58.235+00', NULL, NULL, NULL, NULL, 20, 10, NULL, 1, 1, 3, 1, 0, NULL, 0, 0, false, false, false, 'AWAITING_APPROVAL', 'parent', NULL, 'e84fa2985f0e2c1d8610b245d1a53c01', NULL, 'test-model', NULL, NULL, '\x423b0e43046a3a01f85a49c735abcc9284486d1a01374759d6072279a238d81b', '\x1e4408a481074c52f811771de3a46e21ff027868', NULL, NULL, NULL, NULL, NULL, NULL, '{"guarded": "8997d88b52548eaf5648e5babb8671bd"}', NULL, '[{"excluded": [], "principals": ["role:owner", "role:admin", "id:01a2c36e-5283-7686-bc29-af0c5f1cb2cc"]}]', NULL, NULL);
INSERT INTO public.runs VALUES ('01a2c36e-5838-75fa-a8ee-b51e09285b42', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '01a2c36e-5838-75fa-a8ee-b300d02562ac', NULL, NULL, NULL, NULL, '2026-12-29 20:11:58.393+00', '2026-12-29 20:11:58.61942+00', DEFAULT, '2026-12-29 20:11:58.401+00', NULL, NULL, '2026-12-29 20:11:58.61942+00', NULL, 10, 5, NULL, 1, 1, 3, 1, 0, NULL, NULL, NULL, false, false, false, 'PENDING', 'guarded', NULL, '8997d88b52548eaf5648e5babb8671bd', NULL, 'test-model', NULL, NULL, '\xe0425559b5d40645442631318090303e55ee014e7295a04024589cc32a4a0820', '\x1e4408a4ad5d1ea14a8dd8bbcb45cce9be0a712f', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[212]', NULL);
INSERT INTO public.runs VALUES ('01a2c36e-5940-7087-bb9f-f127dc51a6ca', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '01a2c36e-5940-7087-bb9f-eca2e8a53f8f', NULL, NULL, NULL, NULL, '2026-12-29 20:11:58.657+00', '2026-12-29 20:11:58.657138+00', DEFAULT, NULL, NULL, NULL, '2026-12-29 20:11:58.657138+00', NULL, 0, 0, NULL, 1, 0, 1, 0, 0, NULL, NULL, NULL, false, false, false, 'PENDING', 'direct', NULL, '2802ba72a238caad4f1349dfba9c1cec', NULL, 'test-model', NULL, NULL, '\xbe8ec6017828c930b1b9a185dd7a4a6baed31f158d1703a5a94f8e96cb2f8327', '\x1e4408a487e5ef41a71e45672a551e1beae04ac7', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.runs VALUES ('01a2c36e-57f9-7660-aeee-4bfbdcf6617d', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '01a2c36e-57f9-7660-aeee-4591f29a6b14', NULL, NULL, NULL, NULL, '2026-12-29 20:11:58.331+00', '2026-12-29 20:11:58.372309+00', DEFAULT, '2026-12-29 20:11:58.339+00', NULL, NULL, NULL, NULL, 10, 5, NULL, 1, 1, 4, 1, 0, NULL, NULL, NULL, false, false, false, 'SUSPENDED', 'thrifty', NULL, '7dfa356c73048397f28723045526acb7', NULL, 'test-model', NULL, 'BUDGET', '\x618421c93fb470d129609a7a975f702e119b5de45df8b22b41037591c068d359', '\x1e4408a4a28f86dfc7dfa03498c175d6094d2650', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.runs VALUES ('01a2c36e-585c-76b6-93ee-3c937f21f23f', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '01a2c36e-585c-76b6-93ee-3b43e30df6d5', NULL, NULL, NULL, '01a2c36e-49ec-73c3-8512-d823a66bd974', '2026-12-29 20:11:58.43+00', '2026-12-29 20:11:58.462772+00', DEFAULT, '2026-12-29 20:11:58.444+00', NULL, NULL, NULL, NULL, 10, 5, NULL, 1, 1, 2, 1, 0, NULL, NULL, NULL, false, false, false, 'RUNNING', 'direct', NULL, '2802ba72a238caad4f1349dfba9c1cec', NULL, 'test-model', NULL, NULL, '\x1a788c3bc23e98c7fc7e552120d51cc2503f7544147f9b6b630d1c7cf5e645b4', '\x1e4408a493c898890de0fd9963f2f4651cf6fd38', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.runs VALUES ('01a2c36e-587a-70a3-a441-a8b745d41315', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '01a2c36e-5879-7772-b4c4-234bff2bd4d5', NULL, NULL, NULL, '01a2c36e-49ec-73c3-8512-d823a66bd974', '2026-12-29 20:11:58.462+00', '2026-12-29 20:11:58.528851+00', DEFAULT, '2026-12-29 20:11:58.473+00', NULL, NULL, NULL, NULL, 0, 0, NULL, 1, 0, 2, 1, 0, NULL, NULL, NULL, false, false, false, 'RUNNING', 'direct', NULL, '2802ba72a238caad4f1349dfba9c1cec', NULL, 'test-model', NULL, NULL, '\x202164d85d05a83bb5ec2211bda3d75d7358f4d3b85af3db5002fdc0b47a7e93', '\x1e4408a435411a23b7a31de3a2db5a25b96be856', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.schedules VALUES ('01a2c36e-534a-76f1-a328-b719a47a031b', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '01a2c36e-5287-7548-bd16-24bb43675c38', NULL, '2026-12-29 20:11:57.124+00', NULL, NULL, NULL, 1, 'PAUSED', 'Yearly', true, '@yearly', 'UTC', 'SKIP', 'direct', NULL, NULL, NULL, 'scheduled', NULL);
INSERT INTO public.secrets VALUES ('01a2c36e-52fc-70cc-828a-dbd2bc116bf2', '01a2c36e-5279-72c8-8c07-1c03accaf461', NULL, '2026-12-29 20:11:57.033+00', 'SHOP_TOKEN', '{}', '\x1e4408a4bec63189e442a858bc4ea07b5f3c10d220217fd757ef442cf31241fe9a242e3ac4291ccacbe56244d2eff66fd3007163');
INSERT INTO public.tokens VALUES ('01a2c36e-529a-70be-a949-c0de6b08c4d2', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '2026-12-29 20:11:56.921+00', NULL, '\xbb34e4fe7ae49d870d5de0cd87160eef9777749c8e748953dc585b032a84621d', 'command line', NULL, true, NULL, '{}');
INSERT INTO public.tokens VALUES ('01a2c36e-52b3-75e4-b689-b43f57bf558c', '01a2c36e-5279-72c8-8c07-1c03accaf461', '01a2c36e-52a8-7600-9f6c-32855b30eef1', '2026-12-29 20:11:56.964+00', NULL, '\x7292163bc1c524cd9d22ed004f37194f58a21dddc59f6b29df8b05e841dbf0ec', 'command line', NULL, true, NULL, '{}');
INSERT INTO public.users VALUES ('01a2c36e-5283-7686-bc29-af0c5f1cb2cc', '2026-12-29 20:11:56.921+00', false, 'requester@example.com', NULL, NULL, '78b1f867-cfa5-4100-9fd9-2033031e3c45', NULL);
INSERT INTO public.users VALUES ('01a2c36e-52a8-7600-9f6c-32855b30eef1', '2026-12-29 20:11:56.964+00', false, 'approver@example.com', NULL, NULL, '90a696f4-526d-4e28-ac89-c4d18156a087', NULL);
INSERT INTO public.webhook_deliveries VALUES ('affab941-b06e-4422-9c90-01d5f08cdb1a', '01a2c36e-5385-72df-9e20-c5b3af8d3fef', '01a2c36e-539b-77d6-9e5a-54e6e98577f4', '2026-12-29 20:11:57.642+00', NULL, 6, 1, 1, false, 'RUN_COMPLETED', 'DELIVERED', '[{"at": 1798575117660, "durationMs": 36, "statusCode": 200}]');
INSERT INTO public.webhook_deliveries VALUES ('40ae2820-73d2-47d3-98ca-0d556a1cb7a6', '01a2c36e-5385-72df-9e20-c5b3af8d3fef', '01a2c36e-55eb-72a0-80b0-0d8bdd1a7c65', '2026-12-29 20:11:57.856+00', NULL, 4, 1, 1, false, 'RUN_COMPLETED', 'DELIVERED', '[{"at": 1798575117875, "durationMs": 14, "statusCode": 200}]');
INSERT INTO public.webhooks VALUES ('01a2c36e-5385-72df-9e20-c5b3af8d3fef', '01a2c36e-5279-72c8-8c07-1c03accaf461', '2026-12-29 20:11:57.185+00', 'http://127.0.0.1:38863', 'STANDARD', '{RUN_COMPLETED}', '\x1e4408a4b16f785380c36e6f4457551ecf8607810eafa18e3737d9f4046b77ba63403789378d4fe5272657f0bd27c53349cf40984cf15c2a79d2ad11f1f6', '\x1e4408a419799103d6d02a47ac835e32cc3e9bf59c84f1bbb0a97c2d6d4e466b91146ad7189a6b9fccae1e4c4112a0cc7082c8ab7caa491dae3ff086c6f15dae374b1e499e6727158aecf29a13c02da104f1');
INSERT INTO public.workers VALUES ('01a2c36e-49ec-73c3-8512-d823a66bd974', 1000, '2026-12-29 20:11:58.427181+00', '2026-12-29 20:11:55.146986+00', '{}', '{}', 200);
SELECT pg_catalog.setval('public.migrations_id_seq', 9, true);
ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT "PK_8c82d7f526340ab734260ea46be" PRIMARY KEY (id);
ALTER TABLE ONLY public.agent_history
    ADD CONSTRAINT agent_history_pkey PRIMARY KEY (agent_id, version);
ALTER TABLE ONLY public.agent_versions
    ADD CONSTRAINT agent_versions_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_name_is_unique UNIQUE NULLS NOT DISTINCT (organization_id, name);
ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.audit_changes
    ADD CONSTRAINT audit_changes_pkey PRIMARY KEY (organization_id, number);
ALTER TABLE ONLY public.backend_pauses
    ADD CONSTRAINT backend_pauses_pkey PRIMARY KEY (account);
ALTER TABLE ONLY public.backends
    ADD CONSTRAINT backends_pkey PRIMARY KEY (is_only);
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (run_id, number);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.organizations
    ADD CONSTRAINT external_organization_is_unique UNIQUE (external_id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT external_user_is_unique UNIQUE (organization_id, external_id);
ALTER TABLE ONLY public.file_contents
    ADD CONSTRAINT file_contents_pkey PRIMARY KEY (organization_id, sha256);
ALTER TABLE ONLY public.files
    ADD CONSTRAINT files_organization_id_sha256_user_id_name_key UNIQUE (organization_id, sha256, user_id, name);
ALTER TABLE ONLY public.files
    ADD CONSTRAINT files_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.interrupts
    ADD CONSTRAINT interrupts_pkey PRIMARY KEY (conversation_id, user_id, idempotency_key);
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT invitation_is_unique UNIQUE (email, organization_id);
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT invitation_secret_is_unique UNIQUE (hash);
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT invitations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT member_is_unique UNIQUE (organization_id, user_id);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.monthly_spend
    ADD CONSTRAINT monthly_spend_pkey PRIMARY KEY (organization_id, month);
ALTER TABLE ONLY public.organizations
    ADD CONSTRAINT organization_name_is_unique UNIQUE (name);
ALTER TABLE ONLY public.organizations
    ADD CONSTRAINT organizations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.past_keys
    ADD CONSTRAINT past_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.run_files
    ADD CONSTRAINT run_files_pkey PRIMARY KEY (run_id, file_id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT secret_is_unique UNIQUE NULLS NOT DISTINCT (organization_id, name, user_id);
ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT secrets_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sign_in_attempts
    ADD CONSTRAINT sign_in_attempts_pkey PRIMARY KEY (subject);
ALTER TABLE ONLY public.sign_in_links
    ADD CONSTRAINT sign_in_links_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT token_is_unique UNIQUE (hash);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.webhook_deliveries
    ADD CONSTRAINT webhook_deliveries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX conversations_idempotency ON public.conversations USING btree (organization_id, user_id, idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX conversations_listing ON public.conversations USING btree (organization_id, created_at, id);
CREATE INDEX conversations_of_agent ON public.conversations USING btree (organization_id, agent_name, created_at);
CREATE INDEX conversations_of_member ON public.conversations USING btree (organization_id, user_id, created_at);
CREATE INDEX deliveries_claimed ON public.webhook_deliveries USING btree (webhook_id) WHERE is_claimed;
CREATE INDEX deliveries_due ON public.webhook_deliveries USING btree (webhook_id, due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX deliveries_listing ON public.webhook_deliveries USING btree (webhook_id, created_at, id);
CREATE INDEX deliveries_to_prune ON public.webhook_deliveries USING btree (created_at);
CREATE UNIQUE INDEX email_is_unique ON public.users USING btree (email) WHERE (external_id IS NULL);
CREATE INDEX files_to_expire ON public.files USING btree (expires_at) WHERE (expires_at IS NOT NULL);
CREATE INDEX files_unattached ON public.files USING btree (user_id) WHERE (expires_at IS NOT NULL);
CREATE INDEX invitations_listing ON public.invitations USING btree (organization_id, created_at, id);
CREATE INDEX member_tokens_expiry ON public.tokens USING btree (expires_at) WHERE (limits IS NOT NULL);
CREATE INDEX members_listing ON public.members USING btree (organization_id, created_at, id);
CREATE INDEX members_of_user ON public.members USING btree (user_id);
CREATE INDEX new_spend_by_organization ON public.new_spend USING btree (organization_id);
CREATE INDEX organizations_with_monthly_limit ON public.organizations USING btree (id) WHERE (max_monthly_cost_usd IS NOT NULL);
CREATE INDEX run_files_by_file ON public.run_files USING btree (file_id);
CREATE INDEX runs_at_monthly_limit ON public.runs USING btree (organization_id, created_at) WHERE (suspension = 'MONTHLY_LIMIT'::text);
CREATE INDEX runs_by_awaited ON public.runs USING gin (awaiting jsonb_path_ops) WITH (fastupdate=off) WHERE (awaiting IS NOT NULL);
CREATE INDEX runs_by_context ON public.runs USING gin (context jsonb_path_ops) WITH (fastupdate=off) WHERE (context IS NOT NULL);
CREATE INDEX runs_by_named ON public.runs USING gin (named) WITH (fastupdate=off) WHERE (named IS NOT NULL);
CREATE INDEX runs_by_status ON public.runs USING btree (organization_id, status, created_at, id) WHERE (status <> 'COMPLETED'::text);
CREATE INDEX runs_due ON public.runs USING btree (organization_id, due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX runs_forks ON public.runs USING btree (forked_from) WHERE (forked_from IS NOT NULL);
CREATE INDEX runs_holding ON public.runs USING btree (open_holds, calls_in_doubt) WHERE (open_holds IS NOT NULL);
CREATE UNIQUE INDEX runs_idempotency ON public.runs USING btree (organization_id, user_id, idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX runs_lacking ON public.runs USING btree (agent_version, backend, organization_id, user_id) WHERE (suspension = ANY (ARRAY['MISSING_TOOLS'::text, 'MISSING_SECRETS'::text]));
CREATE INDEX runs_listing ON public.runs USING btree (organization_id, created_at, id);
CREATE INDEX runs_live_children ON public.runs USING btree (root_id) WHERE ((root_id IS NOT NULL) AND (finished_at IS NULL));
CREATE INDEX runs_live_of_schedule ON public.runs USING btree (schedule_id) WHERE ((schedule_id IS NOT NULL) AND (finished_at IS NULL));
CREATE INDEX runs_marked ON public.runs USING btree (finished_at) WHERE is_to_be_erased;
CREATE INDEX runs_of_agent ON public.runs USING btree (organization_id, agent_name, created_at);
CREATE INDEX runs_of_member ON public.runs USING btree (organization_id, user_id, created_at);
CREATE UNIQUE INDEX runs_one_active ON public.runs USING btree (conversation_id) WHERE ((finished_at IS NULL) AND (parent_id IS NULL) AND (NOT is_waiting));
CREATE UNIQUE INDEX runs_one_child ON public.runs USING btree (parent_id, parent_call_id) WHERE (parent_id IS NOT NULL);
CREATE INDEX runs_resting ON public.runs USING btree (organization_id, resting_since) WHERE (resting_since IS NOT NULL);
CREATE INDEX runs_running ON public.runs USING btree (worker_id) WHERE (worker_id IS NOT NULL);
CREATE INDEX runs_to_erase ON public.runs USING btree (organization_id, finished_at, id) WHERE ((finished_at IS NOT NULL) AND (erased_at IS NULL) AND (parent_id IS NULL));
CREATE INDEX runs_to_expire ON public.runs USING btree (expires_at) WHERE (expires_at IS NOT NULL);
CREATE UNIQUE INDEX runs_turn ON public.runs USING btree (conversation_id, turn);
CREATE INDEX runs_waiting ON public.runs USING btree (conversation_id, turn) WHERE ((finished_at IS NULL) AND is_waiting);
CREATE INDEX schedules_due ON public.schedules USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX schedules_listing ON public.schedules USING btree (organization_id, created_at, id);
CREATE INDEX sessions_of_user ON public.tokens USING btree (user_id) WHERE (signed_in_by IS NOT NULL);
CREATE INDEX sign_in_attempts_expiry ON public.sign_in_attempts USING btree (expires_at);
CREATE INDEX tokens_listing ON public.tokens USING btree (organization_id, user_id, created_at, id);
CREATE INDEX webhooks_by_organization ON public.webhooks USING btree (organization_id);
CREATE TRIGGER changes_are_append_only BEFORE DELETE OR UPDATE ON public.audit_changes FOR EACH ROW EXECUTE FUNCTION public.refuse_rewriting_changes();
ALTER TABLE ONLY public.agent_history
    ADD CONSTRAINT agent_history_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agents(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.agent_history
    ADD CONSTRAINT agent_history_version_fkey FOREIGN KEY (version) REFERENCES public.agent_versions(version);
ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_organization_id_fkey FOREIGN KEY (organization_id) REFERENCES public.organizations(id);
ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_version_fkey FOREIGN KEY (version) REFERENCES public.agent_versions(version);
ALTER TABLE ONLY public.audit_changes
    ADD CONSTRAINT audit_changes_organization_id_fkey FOREIGN KEY (organization_id) REFERENCES public.organizations(id);
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT checkpoints_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_organization_id_fkey FOREIGN KEY (organization_id) REFERENCES public.organizations(id);
ALTER TABLE ONLY public.conversations
    ADD CONSTRAINT conversations_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.file_contents
    ADD CONSTRAINT file_contents_organization_id_fkey FOREIGN KEY (organization_id) REFERENCES public.organizations(id);
ALTER TABLE ONLY public.files
    ADD CONSTRAINT files_organization_id_sha256_fkey FOREIGN KEY (organization_id, sha256) REFERENCES public.file_contents(organization_id, sha256);
ALTER TABLE ONLY public.files
    ADD CONSTRAINT files_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.interrupts
    ADD CONSTRAINT interrupts_conversation_id_fkey FOREIGN KEY (conversation_id) REFERENCES public.conversations(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.invitations
    ADD CONSTRAINT invitation_has_an_inviter FOREIGN KEY (organization_id, inviter_id) REFERENCES public.members(organization_id, user_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_organization_id_fkey FOREIGN KEY (organization_id) REFERENCES public.organizations(id);
ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.monthly_spend
    ADD CONSTRAINT monthly_spend_organization_id_fkey FOREIGN KEY (organization_id) REFERENCES public.organizations(id);
ALTER TABLE ONLY public.run_files
    ADD CONSTRAINT run_files_file_id_fkey FOREIGN KEY (file_id) REFERENCES public.files(id);
ALTER TABLE ONLY public.run_files
    ADD CONSTRAINT run_files_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_conversation_id_fkey FOREIGN KEY (conversation_id) REFERENCES public.conversations(id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_parent_id_fkey FOREIGN KEY (parent_id) REFERENCES public.runs(id);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_organization_id_fkey FOREIGN KEY (organization_id) REFERENCES public.organizations(id);
ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id);
ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT secret_has_a_member FOREIGN KEY (organization_id, user_id) REFERENCES public.members(organization_id, user_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT secrets_organization_id_fkey FOREIGN KEY (organization_id) REFERENCES public.organizations(id);
ALTER TABLE ONLY public.sign_in_links
    ADD CONSTRAINT sign_in_links_member_id_fkey FOREIGN KEY (member_id) REFERENCES public.members(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT token_has_a_member FOREIGN KEY (organization_id, user_id) REFERENCES public.members(organization_id, user_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_organization_id_fkey FOREIGN KEY (organization_id) REFERENCES public.organizations(id);
ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT webhooks_organization_id_fkey FOREIGN KEY (organization_id) REFERENCES public.organizations(id);
