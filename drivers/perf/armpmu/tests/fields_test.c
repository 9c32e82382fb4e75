// SPDX-License-Identifier: GPL-2.0
/* Fields and events as real hardware has them, and the text that perf gets for each. */

#include "events.h"
#include "observe.h"

#define EXPECT_FILE(test, file, text) \
	KUNIT_EXPECT_STREQ(test, sysfs_text(test, FAKE_NAME, file), text)

#define READ_BYTES	0x2a
#define BEAT_BYTES	16

enum { WRITE_BYTES = 0x2b };

static void terms_follow_from_any_expression(struct kunit *test)
{
	static const struct armpmu_event events[] = {
		ARMPMU_EVENT("macro", READ_BYTES, ARMPMU_BYTES(BEAT_BYTES)),
		ARMPMU_EVENT("enum", WRITE_BYTES, ARMPMU_BYTES(2 * BEAT_BYTES)),
		ARMPMU_EVENT("expression", BIT(4) | 3, ARMPMU_BYTES(0x40)),
		ARMPMU_EVENT("octal", 010),
		ARMPMU_EVENT("suffix", 7U),
		ARMPMU_EVENT("padded", 0x0005),
		ARMPMU_EVENT("own", 6, .terms = "event=6, filter=?"),
		{ "bare", 0 },
		{}
	};

	FAKE_CREATE(test, .desc.events = { events });
	EXPECT_FILE(test, "events/macro", "event=0x2a");
	EXPECT_FILE(test, "events/macro.scale", "16e-6");
	EXPECT_FILE(test, "events/enum", "event=0x2b");
	EXPECT_FILE(test, "events/enum.scale", "32e-6");
	EXPECT_FILE(test, "events/expression", "event=0x13");
	EXPECT_FILE(test, "events/expression.scale", "64e-6");
	EXPECT_FILE(test, "events/octal", "event=0x8");
	EXPECT_FILE(test, "events/suffix", "event=0x7");
	EXPECT_FILE(test, "events/padded", "event=0x5");
	EXPECT_FILE(test, "events/own", "event=6, filter=?");
	EXPECT_FILE(test, "events/bare", "event=0x0");
}

/* The fake's own op would take some of these bits for its own fields. */
static struct fake *fake_with(struct kunit *test, const struct armpmu_field *fields,
			      const struct armpmu_event *events)
{
	struct fake *fake = FAKE_BUILD(test, .desc.flags = ARMPMU_RAW_CODES);

	fake->spec.desc.fields = fields;
	fake->spec.desc.events[0] = events;
	fake->ops.map = NULL;
	return fake;
}

/* The first counter takes it, and so shows what the core has made of it. */
static struct armpmu_config decoded(struct fake *fake, u64 config)
{
	event_close(fake, event_open(fake, config));
	return fake->counters[0].config;
}

static void expect_formats(struct kunit *test, const char * const (*files)[2])
{
	for (; **files; files++)
		EXPECT_FILE(test, (*files)[0], (*files)[1]);
}

/* The formats in the next three tests are those of mainline's drivers, in Linux 7.3. */
static void imx9_has_a_field_in_pieces(struct kunit *test)
{
	static const struct armpmu_field fields[] = {
		ARMPMU_FIELD("event", "config:0-7,16-23", ARMPMU_TO_CODE),
		ARMPMU_FIELD("counter", "config:8-15", ARMPMU_TO_CODE, .shift = 16),
		ARMPMU_FIELD("axi_id", "config1:0-17", ARMPMU_TO_FILTER),
		ARMPMU_FIELD("axi_mask", "config2:0-17", ARMPMU_TO_FILTER2),
		{}
	};
	static const struct armpmu_event events[] = { ARMPMU_EVENT("tied", 0x20149), {} };
	static const char * const files[][2] = {
		{ "format/event", "config:0-7,16-23" }, { "format/counter", "config:8-15" },
		{ "format/axi_id", "config1:0-17" }, { "format/axi_mask", "config2:0-17" },
		{ "events/tied", "event=0x149,counter=0x2" }, {}
	};
	const struct perf_event_attr attr = { .config = 0xabcdef };
	struct fake *fake = fake_with(test, fields, events);

	KUNIT_ASSERT_EQ(test, fake_register(fake), 0);
	expect_formats(test, files);
	KUNIT_EXPECT_EQ(test, decoded(fake, 0x010249).code, 0x20149);
	KUNIT_EXPECT_EQ(test, armpmu_field_get(fields, &attr), 0xabef);
}

static void ccn_has_two_names_for_a_field(struct kunit *test)
{
	static const struct armpmu_field fields[] = {
		ARMPMU_CODE_FIELD("node", 0, 7),
		ARMPMU_CODE_FIELD("xp", 0, 7),
		ARMPMU_CODE_FIELD("type", 8, 15),
		ARMPMU_CODE_FIELD("event", 16, 23),
		{ "port", 0, 24, 25, ARMPMU_TO_FILTER },
		{ "bus", 0, 24, 25, ARMPMU_TO_FILTER },
		{ "vc", 0, 26, 28, ARMPMU_TO_MAP },
		ARMPMU_FIELD("dir", "config:29-29", ARMPMU_TO_MAP),
		{ "mask", 0, 30, 33, ARMPMU_TO_MAP },
		{ "cmp_l", 1, 0, 62, ARMPMU_TO_MAP },
		{ "cmp_h", 2, 0, 59, ARMPMU_TO_MAP },
		{}
	};
	static const struct armpmu_event events[] = { ARMPMU_EVENT("miss", 0x10403), {} };
	static const char * const files[][2] = {
		{ "format/node", "config:0-7" }, { "format/xp", "config:0-7" },
		{ "format/type", "config:8-15" }, { "format/event", "config:16-23" },
		{ "format/port", "config:24-25" }, { "format/bus", "config:24-25" },
		{ "format/vc", "config:26-28" }, { "format/dir", "config:29-29" },
		{ "format/mask", "config:30-33" }, { "format/cmp_l", "config1:0-62" },
		{ "format/cmp_h", "config2:0-59" },
		{ "events/miss", "node=0x3,type=0x4,event=0x1" }, {}
	};
	struct fake *fake = fake_with(test, fields, events);

	KUNIT_ASSERT_EQ(test, fake_register(fake), 0);
	expect_formats(test, files);
	KUNIT_EXPECT_EQ(test, decoded(fake, 0x2010403).code, 0x10403);
	KUNIT_EXPECT_EQ(test, decoded(fake, 0x2010403).filter, 2);
}

static void cmn_has_fields_that_overlap_in_part(struct kunit *test)
{
	static const struct armpmu_field fields[] = {
		ARMPMU_CODE_FIELD("type", 0, 15),
		ARMPMU_CODE_FIELD("eventid", 16, 26),
		{ "filter", 0, 27, 30, ARMPMU_TO_MAP },
		{ "bynodeid", 0, 31, 31, ARMPMU_TO_MAP },
		{ "nodeid", 0, 32, 47, ARMPMU_TO_MAP },
		{ "filter2", 0, 48, 51, ARMPMU_TO_FILTER },
		{ "wp_dev_sel", 0, 48, 50, ARMPMU_TO_MAP },
		{ "wp_chn_sel", 0, 51, 55, ARMPMU_TO_FILTER2 },
		{ "wp_grp", 0, 56, 57, ARMPMU_TO_MAP },
		{ "wp_exclusive", 0, 58, 58, ARMPMU_TO_MAP },
		{ "wp_combine", 0, 27, 30, ARMPMU_TO_MAP },
		{ "wp_val", 1, 0, 63, ARMPMU_TO_MAP },
		{ "wp_mask", 2, 0, 63, ARMPMU_TO_MAP },
		{ "occupid", 0, 27, 30, ARMPMU_TO_MAP },
		{}
	};
	static const char * const files[][2] = {
		{ "format/type", "config:0-15" }, { "format/eventid", "config:16-26" },
		{ "format/filter", "config:27-30" }, { "format/bynodeid", "config:31" },
		{ "format/nodeid", "config:32-47" }, { "format/filter2", "config:48-51" },
		{ "format/wp_dev_sel", "config:48-50" }, { "format/wp_chn_sel", "config:51-55" },
		{ "format/wp_grp", "config:56-57" }, { "format/wp_exclusive", "config:58" },
		{ "format/wp_combine", "config:27-30" }, { "format/wp_val", "config1:0-63" },
		{ "format/wp_mask", "config2:0-63" }, { "format/occupid", "config:27-30" }, {}
	};
	struct fake *fake = fake_with(test, fields, NULL);

	KUNIT_ASSERT_EQ(test, fake_register(fake), 0);
	expect_formats(test, files);
	KUNIT_EXPECT_EQ(test, decoded(fake, 0x19ULL << 48 | 1).filter, 9);
	KUNIT_EXPECT_EQ(test, decoded(fake, 0x19ULL << 48 | 1).filter2, 3);
}

static bool has_no_gpu(struct arm_pmu *pmu, const struct armpmu_field *field)
{
	return strcmp(field->name, "gpu");
}

static long try_config(struct fake *fake, u64 config)
{
	return PTR_ERR_OR_ZERO(event_try(fake, fake_attr(fake, config), fake_cpu(fake), NULL));
}

static void an_instance_may_lack_a_field(struct kunit *test)
{
	static const struct armpmu_field fields[] = {
		ARMPMU_CODE_FIELD("event", 0, 7),
		{ "gpu", 0, 8, 8, ARMPMU_TO_FILTER },
		{ "usb", 0, 9, 9, ARMPMU_TO_FILTER, 1 },
		{}
	};
	struct fake *fake = fake_with(test, fields, NULL);

	fake->ops.has_field = has_no_gpu;
	KUNIT_ASSERT_EQ(test, fake_register(fake), 0);
	EXPECT_FILE(test, "format/gpu", NO_FILE);
	EXPECT_FILE(test, "format/usb", "config:9");
	KUNIT_EXPECT_EQ(test, decoded(fake, BIT(9) | 1).filter, 2);
	KUNIT_EXPECT_EQ(test, try_config(fake, BIT(8) | 1), -EINVAL);
}

static void a_field_may_be_wider_than_its_register(struct kunit *test)
{
	static const struct armpmu_field fields[] = {
		ARMPMU_FIELD("event", "config:0-63", ARMPMU_TO_CODE, .width = 8),
		{}
	};
	struct fake *fake = FAKE_BUILD(test, .regs = &fake_regs, .desc.fields = fields,
				       .desc.flags = ARMPMU_RAW_CODES);

	fake->ops.map = NULL;
	KUNIT_ASSERT_EQ(test, fake_register(fake), 0);
	EXPECT_FILE(test, "format/event", "config:0-63");
	KUNIT_EXPECT_EQ(test, try_config(fake, 0xff), 0);
	KUNIT_EXPECT_EQ(test, try_config(fake, 0x101), -EINVAL);
}

static struct kunit_case fields_cases[] = {
	KUNIT_CASE(terms_follow_from_any_expression),
	KUNIT_CASE(imx9_has_a_field_in_pieces),
	KUNIT_CASE(ccn_has_two_names_for_a_field),
	KUNIT_CASE(cmn_has_fields_that_overlap_in_part),
	KUNIT_CASE(an_instance_may_lack_a_field),
	KUNIT_CASE(a_field_may_be_wider_than_its_register),
	{}
};

static struct kunit_suite fields_suite = {
	.name = "armpmu-fields",
	.test_cases = fields_cases,
};

kunit_test_suite(fields_suite);
