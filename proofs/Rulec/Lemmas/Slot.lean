import Rulec.Lemmas.Model
import Rulec.Lemmas.Static

/-! A cell accepts a value exactly if its set has the value's code. -/

namespace Rulec

theorem idxOf_inj {α} [BEq α] [LawfulBEq α] {list : List α} {a b : α} (mem : a ∈ list)
    (same : list.idxOf a = list.idxOf b) :
    a = b := by
  induction list with
  | nil => cases mem
  | cons c rest ih => simp only [List.idxOf_cons, List.mem_cons, cond_eq_ite, beq_iff_eq] at *; grind

theorem longestPrefix_spec (s : List Char) (all : List (List Char)) :
    longestPrefix s all ∈ [] :: all ∧ longestPrefix s all <+: s ∧ ∀ p ∈ all, p <+: s →
        p.length ≤ (longestPrefix s all).length := by
  induction all with
  | nil => simp [longestPrefix]
  | cons p rest ih =>
    simp only [longestPrefix, List.isPrefixOf_iff_prefix, List.mem_cons, forall_eq_or_imp] at ih ⊢
    split <;> rename_i h
    · exact ⟨by simp, h.1, fun _ => Nat.le_refl _, fun q mem prefixed => by have := ih.2.2 q mem prefixed; omega⟩
    · exact ⟨ih.1.imp_right .inr, ih.2.1, fun prefixed => Nat.le_of_not_lt fun lt => h ⟨prefixed, lt⟩, ih.2.2⟩

theorem Extent.Holds.mem_codes {e : Extent} {n : Int} {step} (h : e.Holds (n * step)) (pos : 0 < step) :
    n ∈ e.codes step :=
  IntSet.mem_range.mpr ⟨(ceil_div_le pos).mpr h.1, (le_floor_div pos).mpr h.2.1⟩

theorem mem_byStart {texts : List (List Char)} {start entry} :
    entry ∈ (byStart texts).getD start [] ↔ texts[entry.2]? = some entry.1 ∧ start <+: entry.1 := by
  have filed (all : List (List Char × List Char × Nat)) : entry ∈ (all.foldr
      (fun (key, entry) table => table.insert key (entry :: table.getD key []))
      (∅ : Std.HashMap _ _)).getD start [] ↔ (start, entry) ∈ all := by
    induction all with
    | nil => simp
    | cons first rest ih => rw [List.foldr_cons, Std.HashMap.getD_insert]; grind
  simp only [byStart, filed, List.mem_flatMap, List.mem_map, List.mem_range, Prod.mk.injEq,
    List.mem_zipIdx_iff_getElem?]
  constructor
  · rintro ⟨_, found, _, -, rfl, rfl⟩; exact ⟨found, List.take_prefix ..⟩
  · exact fun ⟨found, begins⟩ => ⟨_, found, _, Nat.lt_succ_of_le begins.length_le,
      (List.prefix_iff_eq_take.mp begins).symm, rfl⟩

variable [Strings]

theorem Strings.mem_extending {start entry} :
    entry ∈ Strings.extending start ↔ Kind.string.prefixes[entry.2]? = some entry.1 ∧ start <+: entry.1 := by
  rw [extending, index.property]; exact mem_byStart

namespace Kind

variable {k : Kind} {v w : Value}

theorem position_eq : k.position v = k.listed.idxOf? v := by
  unfold position; split
  · simp only [listed, List.idxOf?, List.findIdx?_map]; congr 1; funext; rw [Bool.eq_iff_iff]; simp
  · rfl

@[simp] theorem position_isSome : (k.position v).isSome = true ↔ v ∈ k.listed := by simp [position_eq]

theorem code_eq : k.code v = if v ∈ k.listed then k.prefixes.length + k.listed.idxOf v
    else k.prefixes.idxOf (longestPrefix v.chars Strings.prefixes) := by
  rw [code, position_eq]
  split <;> rename_i found
  · rw [if_pos (List.isSome_idxOf?.mp (by rw [found]; rfl)), List.idxOf,
      (List.findIdx?_eq_some_iff_findIdx_eq.mp found).2]
  · rw [if_neg (List.idxOf?_eq_none_iff.mp found)]

/-- `v` is a present value of the unordered kind. -/
def Has (k : Kind) (v : Value) : Prop := v ∈ k.listed ∨ (k = .string ∧ ∃ s, v = .text s)

theorem Has.unordered (h : k.Has v) : k.ordered = false := by cases k <;> simp_all [Has, listed, ordered]

theorem Has.shape (h : k.Has v) : (∃ b, v = .bool b) ∨ ∃ s, v = .text s := by
  cases k <;> simp [Has, listed] at h <;> grind

theorem has_of_admits {t : Ty} (admits : t.admits v = true) (unordered : t.kind.ordered = false)
    (present : v ≠ .absent) :
    t.kind.Has v := by
  cases v <;> cases kind : t.kind <;> simp_all [Ty.admits, Has, listed, ordered]

theorem Has.code_unlisted (h : k.Has v) (out : v ∉ k.listed) : k.code v < k.prefixes.length := by
  obtain ⟨rfl, -⟩ := h.resolve_left out
  rw [code_eq, if_neg out]
  exact List.idxOf_lt_length_of_mem (longestPrefix_spec ..).1

theorem Has.code_lt (h : k.Has v) : k.code v < k.prefixes.length + k.listed.length := by
  by_cases mem : v ∈ k.listed
  · rw [code_eq, if_pos mem]; have := List.idxOf_lt_length_of_mem mem; omega
  · have := h.code_unlisted mem; omega

theorem Has.code_inj (h : k.Has v) (listed : w ∈ k.listed) (same : k.code v = k.code w) : v = w := by
  by_cases mem : v ∈ k.listed
  · rw [code_eq, code_eq, if_pos mem, if_pos listed] at same; exact idxOf_inj mem (by omega)
  · have := h.code_unlisted mem
    rw [same, code_eq, if_pos listed] at this; omega

theorem code_bool (b : Bool) : Kind.bool.code (.bool b) = if b then 1 else 0 := by cases b <;> rfl

end Kind

/-- The value is one that the slot can hold. -/
structure Slot.Holds (s : Slot) (v : Value) : Prop where
  static : s.static.Holds v
  pos : 0 < s.step
  multiple : Multiple v.number s.step

namespace Slot

variable {s : Slot} {v w : Value}

theorem code_num (pos : 0 < s.step) (n : Int) : s.code (.num (n * s.step)) = n := floor_mul_div pos

theorem code_unordered {k : Kind} (h : k.Has v) : s.code v = s.kind.code v := by
  rcases h.shape with ⟨_, rfl⟩ | ⟨_, rfl⟩ <;> rfl

theorem Holds.present_cases (h : s.Holds v) (present : v ≠ .absent) :
    (s.kind.ordered = true ∧ ∃ n : Int, v = .num (n * s.step) ∧ s.code v = n) ∨ s.kind.Has v := by
  cases ordered : s.kind.ordered
  · exact .inr (Kind.has_of_admits h.static.1 ordered present)
  · obtain ⟨n, hn⟩ := h.multiple
    have is := hn ▸ Ty.eq_num h.static.1 ordered present
    exact .inl ⟨rfl, n, is, is ▸ code_num h.pos n⟩

theorem Holds.present (h : s.Holds v) (present : v ≠ .absent) : s.bottom ≤ s.code v ∧ s.code v ≤ s.top := by
  rcases h.present_cases present with ⟨ordered, n, is, code⟩ | has
  · simpa [bottom, top, ordered, code, Extent.codes] using (h.static.2 _ is).mem_codes h.pos
  · have := has.code_lt
    simp only [bottom, top, has.unordered, code_unordered has, Bool.false_eq_true, if_false]; omega

theorem Holds.mem_present (h : s.Holds v) : s.code v ∈ s.present ↔ v ≠ .absent := by
  rw [Slot.present, IntSet.mem_range]
  exact ⟨by rintro ⟨low, -⟩ rfl; simp only [code] at low; omega, h.present⟩

theorem Holds.mem_orAbsent (h : s.Holds v) {codes} (mem : v ≠ .absent → ∃ set ∈ codes, s.code v ∈ set) :
    s.code v ∈ s.orAbsent codes := by
  rw [orAbsent, IntSet.mem_unionOf]
  by_cases absent : v = .absent
  · subst absent; exact ⟨.point (s.code .absent), by simp [show s.static.type.optional = true from h.static.1], by simp⟩
  · exact (mem absent).imp fun set found => ⟨by split <;> simp [found.1], found.2⟩

theorem Holds.mem_domain (h : s.Holds v) : s.code v ∈ s.domain :=
  h.mem_orAbsent fun present => ⟨_, .head _, h.mem_present.mpr present⟩

theorem pins_cases (pins : s.pins w = true) (pos : 0 < s.step) :
    w = .absent ∨ (s.kind.ordered = true ∧ ∃ n : Int, w = .num (n * s.step) ∧ s.bottom ≤ n) ∨ w ∈ s.kind.listed := by
  cases w <;> simp only [Slot.pins, Kind.position_isSome, decide_eq_true_eq, Bool.and_eq_true] at pins
  · obtain ⟨n, rfl⟩ := Multiple.of_test pins.2
    exact .inr (.inl ⟨pins.1.1, n, rfl, by rw [bottom, if_pos pins.1.1]; exact (ceil_div_le pos).mpr pins.1.2⟩)
  all_goals simp [pins]

theorem Holds.code_inj (h : s.Holds v) (pins : s.pins w = true) (same : s.code v = s.code w) : v = w := by
  have absent : s.code .absent = s.bottom - 1 := rfl
  rcases pins_cases pins h.pos with rfl | ⟨ordered, n, rfl, low⟩ | listed
  · exact Classical.byContradiction fun present => by have := h.present present; omega
  · rw [code_num h.pos] at same
    rcases h.present_cases (by rintro rfl; omega) with ⟨-, k, is, code⟩ | has
    · rw [is, ← code, same]
    · simp [has.unordered] at ordered
  · have has : s.kind.Has w := .inl listed
    have : s.bottom = 0 := by simp [bottom, has.unordered]
    rw [code_unordered has] at same
    rcases h.present_cases (by rintro rfl; omega) with ⟨ordered, -⟩ | own
    · simp [has.unordered] at ordered
    · rw [code_unordered own] at same; exact own.code_inj listed (by omega)

theorem pins_of_listed (listed : v ∈ s.kind.listed) : s.pins v = true := by
  rcases Kind.Has.shape (.inl listed) with ⟨_, rfl⟩ | ⟨_, rfl⟩ <;> simpa [pins]

theorem Holds.pins (h : s.Holds v) (kind : s.kind ≠ .string) : s.pins v = true := by
  by_cases absent : v = .absent
  · subst absent; rfl
  rcases h.present_cases absent with ⟨ordered, n, rfl, -⟩ | has
  · simpa [Slot.pins, ordered] using ⟨(h.static.2 _ rfl).1, h.multiple.test h.pos⟩
  · exact pins_of_listed (has.resolve_right fun string => kind string.1)

theorem Holds.mem_codesOf (h : s.Holds v) {values} : s.code v ∈ s.codesOf values ↔ v ∈ values ∧ s.pins v = true := by
  simp only [codesOf, IntSet.mem_unionOf, List.mem_map, List.mem_filter]
  constructor
  · rintro ⟨_, ⟨w, found, rfl⟩, same⟩
    rwa [h.code_inj found.2 (IntSet.mem_point.mp same)]
  · exact fun found => ⟨_, ⟨v, found, rfl⟩, by simp⟩

theorem mem_limit {n : Int} (pos : 0 < s.step) (inside : s.bottom ≤ n ∧ n ≤ s.top) (op : Cmp) (q : Rat) :
    n ∈ s.limit op q ↔ op.holds (n * s.step) q = true := by
  have floor := le_floor_div (n := n) (q := q) pos
  have ceil := ceil_div_le (n := n) (q := q) pos
  cases op <;> simp only [limit, IntSet.mem_range, Cmp.holds, decide_eq_true_eq]
  all_goals generalize (q / s.step).floor = a, (q / s.step).ceil = b, (n : Rat) * s.step = p at *; grind

theorem Holds.mem_bounds (h : s.Holds v) (ordered : s.kind.ordered = true) (limits : List (Cmp × Rat)) :
    s.code v ∈ s.accepted (.bounds limits) ↔ (Cell.bounds limits).accepts v = true := by
  have all : s.code v ∈ s.accepted (.bounds limits) ↔ v ≠ .absent ∧ ∀ l ∈ limits, s.code v ∈ s.limit l.1 l.2 := by
    induction limits with
    | nil => simpa [accepted] using h.mem_present
    | cons l rest ih =>
      simp only [accepted, List.foldr_cons, IntSet.mem_inter, List.forall_mem_cons] at ih ⊢
      rw [ih]; exact and_left_comm
  rw [all]
  by_cases absent : v = .absent
  · simp [absent, Cell.accepts]
  have inside := h.present absent
  rcases h.present_cases absent with ⟨-, n, rfl, code⟩ | has
  · rw [code] at inside ⊢; simp [mem_limit h.pos inside, Cell.accepts]
  · simp [has.unordered] at ordered

theorem Holds.mem_startsWith (h : s.Holds v) (string : s.kind = .string) {starts : List (List Char)}
    (known : ∀ p ∈ starts, p ∈ s.kind.prefixes) :
    s.code v ∈ s.accepted (.startsWith starts) ↔ (Cell.startsWith starts).accepts v = true := by
  have all : s.code v ∈ s.accepted (.startsWith starts)
    ↔ (v ∈ s.kind.listed ∧ (Cell.startsWith starts).accepts v = true)
      ∨ ∃ start ∈ starts, ∃ entry ∈ Strings.extending start, s.code v = entry.2 := by
    simp only [accepted, IntSet.mem_unionOf, List.mem_cons, exists_eq_or_imp, h.mem_codesOf,
      List.mem_filter, List.mem_map, List.mem_flatMap]
    refine or_congr ⟨(·.1), fun found => ⟨found, pins_of_listed found.1⟩⟩ ⟨?_, ?_⟩
    · rintro ⟨_, ⟨entry, ⟨start, mem, found⟩, rfl⟩, same⟩; exact ⟨start, mem, entry, found, by simpa using same⟩
    · rintro ⟨start, mem, entry, found, same⟩; exact ⟨_, ⟨entry, ⟨start, mem, found⟩, rfl⟩, by simpa using same⟩
  rw [all]
  by_cases absent : v = .absent
  · simp [absent, Cell.accepts, code, bottom, string, Kind.ordered]
  have has := Kind.has_of_admits h.static.1 (by rw [← kind, string]; rfl) absent
  rw [code_unordered has, Kind.code_eq]
  by_cases listed : v ∈ s.kind.listed
  · rw [if_pos listed, or_iff_left, and_iff_right listed]
    rintro ⟨_, -, entry, found, same⟩
    have := (List.getElem?_eq_some_iff.mp (Strings.mem_extending.mp found).1).1
    rw [string] at same; omega
  obtain ⟨-, text, rfl⟩ := has.resolve_left listed
  obtain ⟨mem, prefixed, longest⟩ := longestPrefix_spec text.toList Strings.prefixes
  rw [if_neg listed, or_iff_right fun h => listed h.1]
  rw [string] at known ⊢
  simp only [Cell.accepts, List.any_eq_true, List.isPrefixOf_iff_prefix, Value.chars, Int.natCast_inj]
  have coded : Kind.string.prefixes[Kind.string.prefixes.idxOf (longestPrefix text.toList Strings.prefixes)]?
      = some (longestPrefix text.toList Strings.prefixes) :=
    List.getElem?_eq_some_iff.mpr ⟨List.idxOf_lt_length_of_mem mem, List.getElem_idxOf _⟩
  constructor
  · rintro ⟨start, found, entry, filed, same⟩
    obtain ⟨listed, begins⟩ := Strings.mem_extending.mp filed
    rw [← same, coded, Option.some.injEq] at listed
    exact ⟨start, found, begins.trans (listed ▸ prefixed)⟩
  · rintro ⟨start, found, starts⟩
    refine ⟨start, found, (_, _), Strings.mem_extending.mpr ⟨coded, ?_⟩, rfl⟩
    rcases List.mem_cons.mp (known start found) with rfl | known
    · exact List.nil_prefix
    · exact List.prefix_of_prefix_length_le starts prefixed (longest start known starts)

theorem Holds.mem_accepted (h : s.Holds v) {cell} (reads : s.reads cell = true) :
    s.code v ∈ s.accepted cell ↔ cell.accepts v = true := by
  have listed {values : List Value} (reads : (s.kind ≠ .string || values.all s.pins) = true) :
      s.code v ∈ s.codesOf values ↔ v ∈ values := by
    simp only [Bool.or_eq_true, decide_eq_true_eq, List.all_eq_true] at reads
    exact h.mem_codesOf.trans ⟨(·.1), fun mem => ⟨mem, reads.elim h.pins (· v mem)⟩⟩
  cases cell with
  | oneOf values => simpa [accepted, Cell.accepts] using listed reads
  | noneOf values =>
    have inside : s.bottom - 1 ≤ s.code v ∧ s.code v ≤ max (s.bottom - 1) s.top := by
      by_cases absent : v = .absent
      · simp only [absent, code]; omega
      · have := h.present absent; omega
    simp only [accepted, IntSet.mem_diff, IntSet.mem_range, inside, listed reads, Cell.accepts,
      true_and, decide_eq_true_eq]
  | bounds limits => exact h.mem_bounds reads limits
  | startsWith starts =>
    simp only [Slot.reads, Bool.and_eq_true, decide_eq_true_eq, List.all_eq_true] at reads
    refine h.mem_startsWith reads.1 fun p mem => ?_
    obtain ⟨entry, filed, same⟩ := List.any_eq_true.mp (reads.2 p mem)
    exact reads.1 ▸ of_decide_eq_true same ▸ List.mem_of_getElem? (Strings.mem_extending.mp filed).1

theorem Holds.eval_form (h : s.Holds v) (present : v ≠ .absent) {σ : Assignment} {x} (coded : σ x = s.code v) :
    (s.form x).eval σ = s.kind.amount v := by
  rw [form, Form.eval_var, coded, Kind.amount]
  rcases h.present_cases present with ⟨ordered, n, is, code⟩ | has
  · rw [code, is]; simp [ordered, Value.number]
  · simp [has.unordered, code_unordered has, Rat.intCast_natCast]

end Slot

/-! ### All the names in scope -/

def Slots.Hold (slots : Slots) (env : Env) : Prop := ForNames slots env fun _ s v =>
    s.Holds v ∧ s.static.possible v = true

/-- Each name's variable has the code of its value. -/
def Slots.Coded (slots : Slots) (env : Env) (σ : Assignment) : Prop := ForNames slots env fun x s v => σ x = s.code v

variable {slots : Slots} {env : Env} {σ : Assignment} {x : String}

omit [Strings] in
theorem Slots.scope_get (slots : Slots) (x : String) : slots.scope.get x = (slots.get x).static := by
  unfold Scope.get Slots.scope Slots.get; cases slots x <;> rfl

omit [Strings] in
theorem Slots.eq_get (bound : (slots.scope x).isSome = true) : slots x = some (slots.get x) := by
  unfold Slots.scope at bound; unfold Slots.get; cases found : slots x <;> simp_all

omit [Strings] in
theorem Slots.Hold.scope (h : slots.Hold env) : slots.scope.Holds env := by
  intro x s found
  obtain ⟨slot, is, rfl⟩ := Option.map_eq_some_iff.mp found
  exact (h x slot is).imp_left (·.static)

omit [Strings] in
theorem Slots.Hold.get (h : slots.Hold env) (bound : (slots.scope x).isSome = true) : (slots.get x).Holds (env x) :=
  (h x _ (Slots.eq_get bound)).1

theorem Slots.Coded.get (h : slots.Coded env σ) (bound : (slots.scope x).isSome = true) :
    σ x = (slots.get x).code (env x) :=
  h x _ (Slots.eq_get bound)

theorem Slots.eval_form (h : slots.Hold env) (coded : slots.Coded env σ) (bound : (slots.scope x).isSome = true)
    (present : env x ≠ .absent) : (slots.form x).eval σ = (slots.scope.get x).type.kind.amount (env x) :=
  slots.scope_get x ▸ (h.get bound).eval_form present (coded.get bound)

theorem Slots.eval_number (h : slots.Hold env) (coded : slots.Coded env σ) (bound : (slots.scope x).isSome = true)
    (ordered : (slots.scope.get x).type.kind.ordered = true) (present : (slots.scope.get x).type.optional = false) :
    (slots.form x).eval σ = (env x).number := by
  rw [Slots.eval_form h coded bound (Ty.not_absent (h.scope.get bound).1.1 present), Kind.amount, if_pos ordered]

theorem Slots.box_holds (h : slots.Hold env) (coded : slots.Coded env σ) {cells} (reads : slots.reads cells = true) :
    (slots.box cells).Holds σ ↔ ∀ entry ∈ cells, entry.2.accepts (env entry.1) = true := by
  rw [Box.Holds, Slots.box, List.forall_mem_map]
  refine forall_congr' fun entry => imp_congr_right fun mem => ?_
  obtain ⟨s, found, reads⟩ := (Option.any_eq_true ..).mp (List.all_eq_true.mp reads entry mem)
  simpa [Slots.get, found, coded _ s found] using (h _ s found).1.mem_accepted reads

/-- What the checks know at some point of a call: its values suit their slots, and their codes satisfy the
model and `P`. -/
structure State (slots : Slots) (m : Model) (env : Env) (P : Assignment → Prop) : Prop where
  hold : slots.Hold env
  sat : m.Sat fun σ => P σ ∧ slots.Coded env σ

theorem State.bind {ι m P} (hold : slots.Hold env) (items : List ι) (name : ι → String)
    (slot : ι → Slot) (value : ι → Value)
    (new : ∀ i ∈ items, (slot i).Holds (value i) ∧ (slot i).static.possible (value i) = true)
    (sat : Model.Sat m fun σ => (P σ ∧ slots.Coded env σ) ∧ ∀ i ∈ items, σ (name i) = (slot i).code (value i)) :
    State (slots.add (items.map fun i => (name i, slot i))) m
        (extend env (items.map fun i => (name i, value i))) P := by
  rw [Slots.add, List.map_map]
  exact ⟨ForNames.extend hold items name slot value new, sat.mono fun _ p =>
    ⟨p.1.1, ForNames.extend p.1.2 items name slot value p.2⟩⟩

omit [Strings] in
theorem Slots.scope_add (slots : Slots) (names : List (String × Slot)) :
    (slots.add names).scope = slots.scope.add (names.map fun entry => (entry.1, entry.2.static)) := by
  funext x
  rw [Scope.add, List.map_map]
  show (extend slots (names.map fun i => (i.1, some i.2)) x).map _
    = extend _ (names.map fun i => (i.1, some i.2.static)) x
  rcases extend_cases names (·.1) x with ⟨_, _, _, found⟩ | ⟨_, found⟩ <;> rw [found, found] <;> rfl

end Rulec
