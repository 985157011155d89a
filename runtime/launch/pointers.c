/* Translates the pointers that a kernel follows, wherever they lie: in its arguments, in what is
 * sent with it, or in guarded pages. */
#include "coherence/exports.h"
#include "coherence/names.h"
#include "core/lock.h"
#include "launch/steps.h"

#include <string.h>

/* Pointers in memory that is used where it is are not translated back, so what they lead to
 * must stay on the device. */
static void refuse_escapes(const struct kpar_launch_context *context,
                           const struct kpar_access *holder, const struct kpar_shape *target) {
  KPAR_EACH (access, context->accesses) {
    if (!access->layout || access->layout->shape != target || !kpar_ordinary(access->object.kind))
      continue;
    bool can_stay = kpar_length(access->object.span) || kpar_length(kpar_named_at(access->pointer));
    struct kpar_object object = access->object;
    if (!kpar_length(object.span)) object.at = kpar_named_at(access->pointer);
    if (holder->object.kind == KPAR_OBJECT_SHARED || !can_stay ||
        !kpar_export(object, kpar_access_text(context, access)))
      kpar_task_fail("it may store in '%s', which is %s memory, a pointer to the GPU's copy of "
                     "'%s'; store an index instead, or allocate both alike",
                     kpar_access_text(context, holder),
                     holder->object.kind == KPAR_OBJECT_SHARED ? "pinned or managed" : "device",
                     kpar_access_text(context, access));
  }
}

void kpar_check_stored_pointers(const struct kpar_launch_context *context) {
  KPAR_EACH (access, context->accesses) {
    if (kpar_ordinary(access->object.kind) || !access->layout) continue;
    KPAR_EACH (field, access->layout->fields)
      if (field->target && field->flags & KPAR_WRITTEN)
        refuse_escapes(context, access, field->target);
  }
}

/* One with no access has its device pointer already: from the cache, or the same as the host's. */
static void translate(const struct kpar_launch_context *context, struct kpar_slot *slot) {
  if (slot->access != KPAR_NO_ACCESS)
    slot->device = slot->host + context->accesses.items[slot->access].shift;
}

/* Several shapes may have led to one slot. The walk has sorted them. */
static void translate_and_merge(const struct kpar_launch_context *context,
                                struct kpar_slots *slots) {
  size_t count = 0;
  KPAR_EACH (slot, slots->list) {
    translate(context, slot);
    struct kpar_slot *last = count ? &slots->list.items[count - 1] : NULL;
    if (!last || last->address != slot->address) {
      slots->list.items[count++] = *slot;
      continue;
    }
    if (last->device == last->host) last->device = slot->device;
    if (last->group != slot->group) last->group = 0;
    last->stored |= slot->stored;
  }
  slots->list.count = count;
}

/* A kernel that uses an attached slot as plain data, and does not follow it, must see the host's
 * pointer there. Returns false if the access relies on an attachment of another group's. */
static bool settle_plain_uses(struct kpar_launch_context *context,
                              const struct kpar_access *access) {
  bool independent = true;
  KPAR_EACH_ATTACHMENT (attachment, access->object.at) {
    unsigned use = kpar_layout_plain_use(access->layout, access->pointer, attachment->address);
    if (!use) continue;
    if (!attachment->followed) {
      kpar_detach_one(attachment);
      continue;
    }
    attachment->stored |= use & KPAR_WRITTEN;
    context->found.stores |= attachment->stored;
    independent &= attachment->group == access->group;
  }
  return independent;
}

/* A copy of a struct may put pointers in the unused part of a table, where nothing is attached.
 * Those that have followed the table must then read it again. */
static bool overwrites_garbage(const struct kpar_access *access) {
  struct kpar_mirror *mirror = kpar_mirror_at(access->object.at.start);
  struct kpar_extent garbage = mirror->garbage;
  if (!kpar_overlap(garbage, access->object.at)) return false;
  unsigned use = kpar_layout_plain_use(access->layout, access->pointer, garbage.start) |
                 kpar_layout_plain_use(access->layout, access->pointer, garbage.end - 1);
  if (!(use & KPAR_WRITTEN)) return false;
  mirror->garbage = (struct kpar_extent){0};
  kpar_mirror_renew(mirror);
  return true;
}

void kpar_translate_values(struct kpar_launch_context *context) {
  KPAR_EACH (slot, context->value_slots.list) {
    translate(context, slot);
    if (slot->device != slot->host)
      memcpy(context->values.items + slot->address, &slot->device, sizeof slot->device);
  }
}

static void sort_out_slots(struct kpar_launch_context *context) {
  context->sent_slots.list.count = context->resident_slots.list.count = 0;
  const struct kpar_cluster *cluster = context->clusters.items;
  KPAR_EACH (slot, context->slots.list) {
    while (cluster->at.end <= slot->address) cluster++;
    bool resident =
        cluster->home == KPAR_MIRRORED &&
        !kpar_any_page((struct kpar_extent){slot->address, slot->address + 1}, KPAR_ON_HOST);
    struct kpar_slots *slots = resident ? &context->resident_slots : &context->sent_slots;
    KPAR_APPEND(slots->list) = *slot;
  }
}

void kpar_translate_pointers(struct kpar_launch_context *context) {
  translate_and_merge(context, &context->slots);
  sort_out_slots(context);
  kpar_attach(&context->resident_slots);
  context->independent = true;
  KPAR_EACH (cluster, context->clusters)
    for (size_t rank = cluster->first; cluster->home == KPAR_MIRRORED && rank < cluster->end;
         rank++) {
      const struct kpar_access *access = kpar_access_by_address(context, rank);
      if (!access->layout && access->flags) kpar_detach(access->object.at); /* a target */
      if (!access->layout || !access->flags) continue;
      context->independent &= settle_plain_uses(context, access);
      context->independent &= !overwrites_garbage(access);
    }
  kpar_attachments_flush();
}

static uintptr_t to_host(void *context, uintptr_t device) {
  return kpar_host_pointer(context, device);
}

void kpar_collect_pointers(struct kpar_launch_context *context) {
  kpar_attachments_collect(to_host, context);
}
