import Rulec.Lemmas.Cover

/-! The variables of a set's output columns have the codes of what its first matching row writes. -/

namespace Rulec

variable {set : RowSet} {slots : Slots} {env : Env} {σ : Assignment} {m m' : Model} {P : Assignment → Prop}

theorem RowSet.static_holds {scope x type} {row : Row} (h : scope.Holds env) (mem : row ∈ set.rows)
    (suits : (row.output x).suits scope type = true) :
    (set.static scope x type).Holds ((row.output x).eval env)
      ∧ (row.matches env = true → (set.static scope x type).possible ((row.output x).eval env) = true) := by
  have hull {e : Extent} {q} (is : (row.output x).extent scope = some e) (holds : e.Holds q) :
    (set.static scope x type).extent.Holds q :=
    holds.hullOf (List.mem_filterMap.mpr ⟨row, mem, is⟩)
  cases cell : row.output x <;> rw [cell] at suits hull
  case value v =>
    exact ⟨⟨suits, by rintro q rfl; exact hull rfl (Extent.holds_point (.den q))⟩,
      fun _ => List.any_eq_true.mpr ⟨row, mem, by simp [cell, OutCell.eval]⟩⟩
  case name y =>
    obtain ⟨s, found, fills⟩ := (Option.any_eq_true ..).mp suits
    have ⟨holds, possible⟩ := h y s found
    have get : scope.get y = s := by simp [Scope.get, found]
    refine ⟨⟨Ty.admits_of_defines (Ty.defines_of_fills fills) holds.1, fun q is => hull rfl (get ▸ holds.2 q is)⟩,
      fun fires => List.any_eq_true.mpr ⟨row, mem, ?_⟩⟩
    simp only [cell, OutCell.eval, get, possible, Bool.true_and, List.all_eq_true]
    intro entry tested
    by_cases same : entry.1 = y
    · simpa [same] using List.all_eq_true.mp fires entry tested
    · simp [same]

/-- The matching rows are not none, each beats those after it unless the pair is undecided, and the first is
not dead. -/
structure RowSet.Decides (set : RowSet) (ev : Evidence) (rows : List Row) : Prop where
  some : rows ≠ []
  ranked : rows.Pairwise fun a b => set.Beats a b ∨ (a.index, b.index) ∈ ev.tree.undecided
  alive : ∀ first ∈ rows.head?, ∀ entry ∈ set.rows.zip ev.reach, entry.2.dead?.isSome = true →
    first.index ≠ entry.1.index

variable [Strings]

/-- The column can hold what the cell yields. -/
structure Column.Takes (c : Column) (slots : Slots) (env : Env) (cell : OutCell) : Prop where
  holds : c.slot.Holds (cell.eval env)
  domain : c.slot.code (cell.eval env) ∈ c.domain
  operand : ∀ y, cell = .name y → (slots.scope y).isSome = true ∧ (slots.get y).kind = c.slot.kind

theorem RowSet.column_takes {x type} {row : Row} (hold : slots.Hold env) (mem : row ∈ set.rows)
    (suits : (row.output x).suits slots.scope type = true) (pos : 0 < (set.column slots x type).slot.step)
    (multiple : isMultiple ((row.output x).step slots) (set.column slots x type).slot.step = true) :
    (set.column slots x type).Takes slots env (row.output x) := by
  have operand y (is : row.output x = .name y) : (slots.scope y).isSome = true ∧ (slots.get y).kind = type.kind := by
    rw [is] at suits
    obtain ⟨s, found, fills⟩ := (Option.any_eq_true ..).mp suits
    exact ⟨by simp [found], by simpa [Slot.kind, ← Slots.scope_get, Scope.get, found] using Ty.kind_of_fills fills⟩
  have holds : (set.column slots x type).slot.Holds ((row.output x).eval env) := by
    refine ⟨(RowSet.static_holds hold.scope mem suits).1, pos, .trans ?_ (.of_test multiple)⟩
    cases cell : row.output x with
    | value v => exact ⟨1, (Rat.one_mul _).symm⟩
    | name y => exact (hold.get (operand y cell).1).multiple
  refine ⟨holds, holds.mem_orAbsent fun present => ⟨_, List.mem_map_of_mem (List.mem_map_of_mem mem), ?_⟩, operand⟩
  change _ ∈ (row.output x).codes slots (set.column slots x type).slot
  generalize (set.column slots x type).slot = slot at *
  cases cell : row.output x <;> rw [cell] at holds present
  case value v => exact IntSet.mem_point.mpr rfl
  case name y =>
    rcases holds.present_cases present with ⟨ordered, n, is, code⟩ | has
    · rw [OutCell.codes, if_pos ordered, code]
      exact ((hold.get (operand y cell).1).static.2 _ is).mem_codes pos
    · simpa [OutCell.codes, has.unordered] using holds.mem_present.mpr present

theorem Column.Takes.same_value {c : Column} {y z} (takes : c.Takes slots env (.name y)) (hold : slots.Hold env)
    (coded : slots.Coded env σ) (present : env y ≠ .absent) (is : σ z = c.slot.code (env y)) :
    (c.slot.form z).eval σ = (slots.form y).eval σ := by
  have ⟨bound, kind⟩ := takes.operand y rfl
  rw [Slots.form, (hold.get bound).eval_form present (coded.get bound), kind]
  exact takes.holds.eval_form present is

theorem Column.Takes.copy {c : Column} {y} (takes : c.Takes slots env (.name y)) (hold : slots.Hold env)
    (coded : slots.Coded env σ) (is : σ (c.copyName y) = c.slot.code (env y)) : (c.copy slots y).Holds σ := by
  have bound := (takes.operand y rfl).1
  refine Variable.holds_choice (is ▸ takes.domain) ?_
  by_cases absent : env y = .absent
  · exact ⟨_, .head _, by simp [is, coded.get bound, absent], Facts.hold_nil⟩
  · refine ⟨_, .tail _ (.head _), ?_, Cmp.eq_facts (takes.same_value hold coded absent is)⟩
    simpa [is, coded.get bound] using ⟨takes.holds.mem_present.mpr absent, (hold.get bound).mem_present.mpr absent⟩

theorem Column.Takes.written {c : Column} {cell} (takes : c.Takes slots env cell) (hold : slots.Hold env)
    (coded : slots.Coded env σ) (is : σ c.name = c.slot.code (cell.eval env))
    (copied : ∀ y, cell = .name y → (slots.get y).static.type.optional = true →
    σ (c.copyName y) = c.slot.code (env y)) :
    (c.written slots cell).Holds σ := by
  cases cell with
  | value v => exact ⟨by simpa [Column.written, OutCell.eval] using is, Facts.hold_nil⟩
  | name y =>
    rw [Column.written]
    split <;> rename_i optional <;> refine ⟨Box.holds_nil, Cmp.eq_facts ?_⟩
    · simp [is, copied y rfl optional, OutCell.eval]
    · exact takes.same_value hold coded
        (Ty.not_absent (hold.get (takes.operand y rfl).1).static.1 (by simpa using optional)) is

omit [Strings] in
theorem RowSet.mem_copies {columns c y} : (c, y) ∈ set.copies slots columns ↔
    c ∈ columns ∧ (slots.get y).static.type.optional = true ∧ ∃ row ∈ set.rows, row.output c.name = .name y := by
  simp only [RowSet.copies, List.mem_flatMap, List.mem_map, List.mem_eraseDups, List.mem_filterMap, Prod.mk.injEq]
  constructor
  · rintro ⟨_, mem, _, ⟨row, found, is⟩, rfl, rfl⟩
    split at is <;> simp at is
    exact ⟨mem, is.2 ▸ is.1, row, found, is.2 ▸ ‹_›⟩
  · rintro ⟨mem, optional, row, found, is⟩
    exact ⟨c, mem, y, ⟨row, found, by simp [is, optional]⟩, rfl, rfl⟩

theorem RowSet.fired_holds {columns} {first : Row}
    (same : ∀ row ∈ set.rows, (slots.box row.cells).Holds σ ↔ row.matches env = true)
    (indexed : ∀ entry ∈ set.rows.zipIdx, entry.1.index = entry.2) (found : set.rows.find? (·.matches env) = some first)
    (written : ∀ c ∈ columns, (Column.written c slots (first.output c.name)).Holds σ)
    (is : σ set.firedName = first.index) :
    (set.fired slots columns (set.boxes slots)).Holds σ := by
  have mem := List.mem_of_find?_eq_some found
  obtain ⟨fires, i, inside, at_i, before⟩ := List.find?_eq_some_iff_getElem.mp found
  have index : first.index = i := indexed (first, i) (List.mem_zipIdx_iff_getElem?.mpr (by simp [inside, at_i]))
  refine ⟨by simp [RowSet.fired, RowSet.boxes, is]; omega, ?_, fun j box got holds => ?_, nofun, nofun, nofun⟩
  · rintro _ ⟨⟩
    refine ⟨_, List.mem_toArray.mpr (List.mem_map_of_mem (List.mem_map_of_mem mem)), ?_, ?_⟩
    · refine Box.holds_cons.mpr ⟨IntSet.mem_point.mpr is, Box.holds_append.mpr ⟨(same first mem).mpr fires, ?_⟩⟩
      exact List.forall_mem_flatMap.mpr (List.forall_mem_map.mpr fun c mem => (written c mem).1)
    · exact List.forall_mem_flatMap.mpr (List.forall_mem_map.mpr fun c mem => (written c mem).2)
  · simp only [RowSet.fired, RowSet.boxes, List.getElem?_toArray, List.map_map, List.getElem?_map,
      Option.map_eq_some_iff] at got
    obtain ⟨row, got, rfl⟩ := got
    have fires := (same row (List.mem_of_getElem? got)).mp holds
    obtain ⟨_, rfl⟩ := List.getElem?_eq_some_iff.mp got
    have : ¬j < i := fun lt => by simpa [fires] using before j lt
    change σ set.firedName ≤ j
    omega

theorem RowSet.check_sound {ev bound} (state : State slots m env P) (ok : set.check ev slots m = .ok (bound, m')) :
    State (slots.add bound) m' (extend env ((Item.set set).values env ((Item.set set).matching env))) P
      ∧ (Item.set set).Safe slots.scope env ∧ set.Decides ev ((Item.set set).matching env) := by
  rw [RowSet.check] at ok; unpack ok
  obtain ⟨typed, indexed, covered, sized, m1, copies, m2, columns, m3, fired, dead, rfl, rfl⟩ := ok
  have hold := state.hold
  have reads row mem := (typed row mem).2.2
  have suits row mem := List.all_eq_true.mp (Bool.and_eq_true_iff.mp (typed row mem).2.1).2
  obtain ⟨covers, ranked⟩ := RowSet.cover_sound state reads covered
  obtain ⟨first, found⟩ := Option.isSome_iff_exists.mp (List.find?_isSome.mpr covers)
  obtain ⟨rest, matching⟩ := List.head?_eq_some_iff.mp (List.head?_filter.trans found)
  have mem := List.mem_of_find?_eq_some found
  have takes : ∀ c ∈ set.columns slots, ∀ row ∈ set.rows, c.Takes slots env (row.output c.name) :=
    List.forall_mem_map.mpr fun column known row mem =>
      have ⟨_, pos, multiple⟩ := sized _ (List.mem_map_of_mem known)
      RowSet.column_takes hold mem (suits row mem column known) pos (List.all_eq_true.mp multiple row mem)
  have sat := state.sat.declareAll copies (fun entry => entry.1.slot.code (env entry.2)) fun (c, y) copied σ known is =>
    have ⟨column, _, row, mem, cell⟩ := RowSet.mem_copies.mp copied
    (cell ▸ takes c column row mem).copy hold known.2 is
  have sat := sat.declareAll columns (fun c => c.slot.code ((first.output c.name).eval env))
    fun c column σ _ (is : σ c.name = _) => Variable.holds_plain (is ▸ (takes c column first mem).domain)
  have sat := sat.declare fired first.index fun σ known is =>
    RowSet.fired_holds (fun row mem => Row.box_holds hold known.1.1.2 (reads row mem)) (by simpa using indexed) found
      (fun c column => (takes c column first mem).written hold known.1.1.2 (known.2 c column)
        fun y cell optional => known.1.2 (c, y) (RowSet.mem_copies.mpr ⟨column, optional, first, mem, cell⟩)) is
  refine ⟨?_, fun column known row mem => ?_, by simp [Item.matching, matching], ranked, ?_⟩
  · have := State.bind hold (set.columns slots) (·.name) (·.slot) (fun c => (first.output c.name).eval env)
      (fun c column => ⟨(takes c column first mem).holds, by
        obtain ⟨output, known, rfl⟩ := List.mem_map.mp column
        exact (RowSet.static_holds hold.scope mem (suits first mem output known)).2
          (List.find?_some (p := (Row.matches · env)) found)⟩)
      (sat.mono fun σ known => ⟨known.1.1.1, known.1.2⟩)
    rw [Item.matching, matching, Item.values]
    conv at this => arg 3; rw [RowSet.columns, List.map_map]
    exact this
  · exact (RowSet.static_holds hold.scope mem (suits row mem column known)).1.stores
      (sized _ (List.mem_map_of_mem known)).1
  · rw [Item.matching, matching]
    rintro _ ⟨⟩ entry listed proved same
    obtain ⟨tree, is⟩ := Option.isSome_iff_exists.mp proved
    obtain ⟨σ, holds, -, index⟩ := sat.witness
    exact holds.refuted (dead entry listed tree (by simp [is]))
      ⟨Box.holds_cons.mpr ⟨IntSet.mem_point.mpr (same ▸ index), Box.holds_nil⟩, Facts.hold_nil⟩

end Rulec
