import Rulec.Lemmas.Definition
import Rulec.Lemmas.RowSet
import Rulec.Lemmas.Walk

/-! Inputs, the items of a phase and outputs each extend the model so that the call still satisfies it. -/

namespace Rulec

variable {slots slots' : Slots} {env : Env} {σ : Assignment} {m m' : Model} {P : Assignment → Prop}

/-! ### Inputs and fields -/

theorem Decl.holds {d : Decl} {v} (admits : d.admits v = true) (pos : 0 < d.step) : d.slot.Holds v := by
  cases v with
  | num q =>
    simp only [Decl.admits, Bool.and_eq_true, decide_eq_true_eq] at admits
    have multiple := Multiple.of_test admits.2
    exact ⟨Static.holds_num admits.1.1.1 ⟨admits.1.1.2, admits.1.2, (Scaled.den _).multiple multiple⟩, pos, multiple⟩
  | _ => exact ⟨⟨admits, by rintro _ ⟨⟩⟩, pos, .zero⟩

theorem Slots.scope_declare (slots : Slots) (decls : List Decl) :
    (slots.add (declSlots decls)).scope = slots.scope.declare decls := by
  rw [Slots.scope_add, declSlots, List.map_map]; rfl

/-! ### Outputs -/

theorem Output.rounds {o : Output} {scope : Scope} {mode grid} (typed : o.wellTyped scope = true) (h : scope.Holds env)
    (rounding : o.rounding = some (mode, grid)) :
    (scope o.source).isSome = true ∧ o.type.admits (env o.source) = true ∧ o.type.kind.ordered = true ∧ 0 < grid
      ∧ (scope.get o.source).type.kind.ordered = true := by
  simp only [wellTyped, rounding, Bool.and_eq_true, Option.any_eq_true, decide_eq_true_eq] at typed
  obtain ⟨⟨s, found, defines⟩, ⟨numeric, pos⟩, -⟩ := typed
  have ordered := Kind.ordered_of_numeric numeric
  refine ⟨by simp [found], Ty.admits_of_defines defines (h _ _ found).1.1, ordered, pos, ?_⟩
  rw [Scope.get, found]
  exact (Ty.kind_of_defines defines).elim (· ▸ ordered) (·.1)

theorem Output.value_plain {o : Output} (plain : o.rounding = none) : o.value env = env o.source := by
  simp [value, plain]

theorem Output.value_absent {o : Output} (absent : env o.source = .absent) :
    o.value env = .absent := by simp [value, absent]

theorem Output.value_present {o : Output} {mode grid} (typed : o.wellTyped slots.scope = true) (hold : slots.Hold env)
    (rounding : o.rounding = some (mode, grid)) (present : env o.source ≠ .absent) :
    o.value env = .num (mode.round (env o.source).number grid) ∧ (o.slot slots grid).Holds (o.value env) := by
  obtain ⟨bound, admits, ordered, pos, -⟩ := Output.rounds typed hold.scope rounding
  have is := Ty.eq_num admits ordered present
  have value : o.value env = .num (mode.round (env o.source).number grid) := by rw [Output.value, rounding, is]; rfl
  rw [value]
  exact ⟨rfl, Static.holds_num ordered (((hold.get bound).static.2 _ is).round mode pos (.den grid)), pos, _, rfl⟩

theorem Output.safe {o : Output} (ok : o.check slots m = .ok m') (hold : slots.Hold env) : o.Safe slots.scope env := by
  rw [Output.check] at ok; unpack ok
  obtain ⟨-, typed, ok⟩ := ok
  refine ⟨?_, fun mode grid rounding present => ?_⟩
  · obtain ⟨s, found, defines⟩ := (Option.any_eq_true ..).mp (Bool.and_eq_true_iff.mp typed).1
    have admits := Ty.admits_of_defines defines (hold.scope _ _ found).1.1
    unfold Output.value
    split
    · rename_i is; rw [is] at admits; exact admits
    · exact admits
  · simp only [rounding] at ok; unpack ok
    obtain ⟨value, holds⟩ := Output.value_present typed hold rounding present
    have fits := List.all_eq_true.mp (List.all_eq_true.mp ok.1.1 _ (Expr.self_mem_parts _))
    have operand := (hold.scope.get (Output.rounds typed hold.scope rounding).1).1
    refine ⟨_, value, (holds.static.2 _ value).fits ?_, Expr.fitTogether (b := ⟨grid, grid, grid.den⟩) operand.2
      (by rintro q ⟨⟩; exact Extent.holds_point (.den _)) (fits _ (.tail _ (.head _)))⟩
    simpa only [Expr.extent, Slots.scope_get, Output.slot] using fits _ (.head _)

theorem ListOutput.typed {o : ListOutput} (ok : o.check slots = .ok ()) : o.wellTyped slots.scope = true := by
  rw [ListOutput.check] at ok; unpack ok; exact ok.2.1

theorem ListOutput.safe {o : ListOutput} (ok : o.check slots = .ok ()) (hold : slots.Hold env) :
    o.Safe slots.scope env := by
  rw [ListOutput.check] at ok; unpack ok
  obtain ⟨-, typed, ok⟩ := ok
  intro v mem
  obtain ⟨mem, present⟩ := List.mem_filter.mp mem
  obtain ⟨x, item, rfl⟩ := List.mem_map.mp mem
  have present := of_decide_eq_true present
  obtain ⟨items, rounding⟩ := Bool.and_eq_true_iff.mp typed
  obtain ⟨s, found, suits⟩ := (Option.any_eq_true ..).mp (List.all_eq_true.mp items x item)
  have holds := hold.get (x := x) (by simp [found])
  have admits := Ty.admits_of_kind (hold.scope _ _ found).1.1 present
    (Ty.kind_of_agrees (Bool.and_eq_true_iff.mp suits).1).symm
  obtain ⟨⟨fits, -⟩, onGrid⟩ := ok x item
  refine ⟨admits, fun grid (has : o.grid = some grid) => ?_, x, item, slots.scope_get x ▸ holds.static.stores fits⟩
  simp only [has, Bool.and_eq_true] at rounding
  have is := Ty.eq_num admits (Kind.ordered_of_numeric rounding.1.1) present
  suffices Multiple (env x).number grid from have ⟨n, value⟩ := this; ⟨n, value ▸ is⟩
  rcases onGrid grid (by simp [has]) with coarser | ⟨low, high⟩
  · exact holds.multiple.trans (.of_test coarser)
  · obtain ⟨above, below, -⟩ := holds.static.2 _ is
    exact Rat.le_antisymm (low ▸ above) (high ▸ below) ▸ .zero

variable [Strings]

/-- A rounded output's variable has the code of its value. -/
def Output.Coded (o : Output) (slots : Slots) (env : Env) (σ : Assignment) : Prop :=
  ∀ mode grid, o.rounding = some (mode, grid) → o.type.optional = false → σ o.roundedName
    = (o.slot slots grid).code (o.value env)

theorem Output.check_sound {o : Output} (hold : slots.Hold env) (sat : m.Sat P) (coded : ∀ σ, P σ → slots.Coded env σ)
    (ok : o.check slots m = .ok m') : m'.Sat fun σ => P σ ∧ o.Coded slots env σ := by
  rw [Output.check] at ok; unpack ok
  obtain ⟨-, typed, ok⟩ := ok
  split at ok
  · cases ok; exact sat.mono fun σ known => ⟨known, by simp [Coded, *]⟩
  rename_i mode grid rounding
  unpack ok
  obtain ⟨-, ok⟩ := ok
  split at ok <;> rename_i optional
  · cases ok; exact sat.mono fun σ known => ⟨known, by simp [Coded, optional]⟩
  obtain ⟨bound, admits, -, pos, ordered⟩ := Output.rounds typed hold.scope rounding
  have present := Ty.not_absent admits (by simpa using optional)
  obtain ⟨value, holds⟩ := Output.value_present typed hold rounding present
  refine (sat.round ok (fun σ known =>
    (Slots.eval_form hold (coded σ known) bound present).trans (Kind.amount_ordered ordered _))
    (Extent.Holds.mem_codes (holds.static.2 _ value) pos)).mono fun σ known => ⟨known.1, fun _ _ same _ => ?_⟩
  cases rounding.symm.trans same
  rw [known.2, value]; exact (floor_mul_div pos).symm

theorem checkOutputs_sound {outputs} (hold : slots.Hold env) (sat : m.Sat P) (coded : ∀ σ, P σ → slots.Coded env σ)
    (ok : checkOutputs slots m outputs = .ok m') : m'.Sat fun σ => P σ ∧ ∀ o ∈ outputs, o.Coded slots env σ := by
  induction outputs generalizing m P with
  | nil => cases ok; exact sat.mono (by simp)
  | cons o rest ih =>
    rw [checkOutputs] at ok; unpack ok
    obtain ⟨_, first, ok⟩ := ok
    exact (ih (Output.check_sound hold sat coded first) (fun σ known => coded σ known.1) ok).mono
      fun σ known => ⟨known.1.1, List.forall_mem_cons.mpr ⟨known.1.2, known.2⟩⟩

omit [Strings] in
theorem checkOutputs_each {outputs} (ok : checkOutputs slots m outputs = .ok m') :
    ∀ o ∈ outputs, o.wellTyped slots.scope = true ∧ ∀ env, slots.Hold env → o.Safe slots.scope env := by
  induction outputs generalizing m with
  | nil => simp
  | cons o rest ih =>
    rw [checkOutputs] at ok; unpack ok
    obtain ⟨_, first, ok⟩ := ok
    refine List.forall_mem_cons.mpr ⟨⟨?_, fun _ => Output.safe first⟩, ih ok⟩
    rw [Output.check] at first; unpack first; exact first.2.1

/-! ### `allocate` in a fold -/

theorem checkAllocations_sound {ev first all t c s} (state : State slots m env P)
    (ok : checkAllocations slots m ev first all = .ok ()) (mem : (t, c, s) ∈ all) :
    "held" ∉ [t, c, s] ∧ CanAllocate (env t).number (env c).number (env s).number := by
  obtain ⟨k, found⟩ := List.getElem?_of_mem mem
  rw [checkAllocations] at ok; unpack ok
  obtain ⟨⟨free, typed⟩, ok⟩ := ok ((t, c, s), k) (List.mem_zipIdx_iff_getElem?.mpr found)
  exact ⟨free, checkAllocation_sound state ok typed⟩

theorem Fold.allocates {f : Fold} {inner ev elements} (ok : (Walk.fold f).checkAllocations slots inner m ev = .ok ())
    (state : State slots m env P) (each : ∀ element ∈ elements, ∃ Q, State inner m element Q) :
    f.Allocates env elements := by
  rw [Walk.checkAllocations] at ok; unpack ok
  refine ⟨fun t c s mem => (checkAllocations_sound state ok.2 (List.mem_append_left _ mem)).2, fun v t c s mem => ?_,
    fun element listed e inArm t c s mem =>
      (checkAllocations_sound (each element listed).choose_spec ok.1 (List.mem_flatMap.mpr ⟨e, mem_arms inArm, mem⟩)).2⟩
  obtain ⟨free, can⟩ := checkAllocations_sound state ok.2 (List.mem_append_right _ mem)
  have same x (mem : x ∈ [t, c, s]) : extend env [("held", v)] x = env x := by
    simp [extend, List.lookup, beq_false_of_ne fun is : x = "held" => free (is ▸ mem)]
  rwa [same t (by simp), same c (by simp), same s (by simp)]

/-! ### Items -/

theorem State.declare {ι} (state : State slots m env P) (items : List ι) (name : ι → String)
    (slot : ι → Slot) (value : ι → Value)
    (ok : m.declareSlots (items.map fun i => (name i, slot i)) = .ok m')
    (new : ∀ i ∈ items, 0 < (slot i).step → (slot i).Holds (value i) ∧ (slot i).static.possible (value i) = true) :
    State (slots.add (items.map fun i => (name i, slot i))) m' (extend env (items.map fun i => (name i, value i)))
      fun σ => P σ ∧ ∀ i ∈ items, σ (name i) = (slot i).code (value i) := by
  rw [Model.declareSlots, List.map_map] at ok; unpack ok
  have new i mem := new i mem (ok.1 _ (List.mem_map_of_mem mem))
  refine State.bind state.hold items name slot value new ((state.sat.declareAll ok.2 (fun i => (slot i).code (value i))
    fun i mem σ _ (is : σ (name i) = _) => Variable.holds_plain (is ▸ (new i mem).1.mem_domain)).mono ?_)
  exact fun σ known => ⟨⟨⟨known.1.1, known.2⟩, known.1.2⟩, known.2⟩

theorem Item.check_static {item : Item} {ev bound} (ok : item.check ev slots m = .ok (bound, m')) :
    item.wellTyped slots.scope = true ∧ (slots.add bound).scope = slots.scope.add (item.statics slots.scope) := by
  rw [Slots.scope_add]
  cases item with
  | define d =>
    rw [Item.check, Definition.check] at ok; unpack ok
    obtain ⟨-, typed, -, -, -, _, -, -, -, rfl, -⟩ := ok
    exact ⟨typed, rfl⟩
  | set s =>
    rw [Item.check, RowSet.check] at ok; unpack ok
    obtain ⟨typed, -, -, -, _, -, _, -, _, -, -, rfl, -⟩ := ok
    exact ⟨List.all_eq_true.mpr fun row mem => (typed row mem).2.1, by
      rw [RowSet.columns, List.map_map, List.map_map]; rfl⟩

theorem checkItems_static {items} (ok : checkItems slots m items = .ok (slots', m')) :
    slots'.scope = slots.scope.after (items.map (·.1)) ∧ ∀ s ∈ slots.scope.along (items.map (·.1)),
        s.1.wellTyped s.2 = true := by
  induction items generalizing slots m with
  | nil => cases ok; exact ⟨rfl, List.forall_mem_nil _⟩
  | cons entry rest ih =>
    rw [checkItems] at ok; unpack ok
    obtain ⟨⟨bound, model⟩, first, -, ok⟩ := ok
    obtain ⟨typed, scope⟩ := Item.check_static first
    have later := ih ok
    rw [scope] at later
    exact ⟨later.1, List.forall_mem_cons.mpr ⟨typed, later.2⟩⟩

/-- What the checks establish about one run of one item. -/
structure Visit.Checked (visit : Visit) (items : List (Item × Evidence)) (scopes : List (Item × Scope)) : Prop where
  rows : visit.rows = visit.item.matching visit.env
  safe : ∃ scope, (visit.item, scope) ∈ scopes ∧ scope.Holds visit.env ∧ visit.item.Safe scope visit.env
  decided : ∀ set, visit.item = .set set → ∃ ev, (.set set, ev) ∈ items ∧ set.Decides ev visit.rows

theorem Item.check_sound {item : Item} {ev bound} (state : State slots m env P)
    (ok : item.check ev slots m = .ok (bound, m')) :
    State (slots.add bound) m' (extend env (item.values env (item.matching env))) P
      ∧ item.Safe slots.scope env ∧ ∀ set, item = .set set → set.Decides ev (item.matching env) := by
  cases item with
  | define d =>
    rw [Item.check] at ok
    have sound := Definition.check_sound state ok; exact ⟨sound.1, sound.2, by rintro _ ⟨⟩⟩
  | set s =>
    rw [Item.check] at ok
    have sound := RowSet.check_sound state ok; exact ⟨sound.1, sound.2.1, by rintro _ ⟨⟩; exact sound.2.2⟩

omit [Strings] in
theorem Visit.refuses_eq {item : Item} {rows} : Visit.refuses ⟨item, env, rows⟩
    = (item.isConstraint && extend env (item.values env rows) item.title ≠ .bool true) := by
  cases item <;> simp [Visit.refuses, Item.isConstraint, Item.values, Item.title, extend]

theorem Item.assume_sound {item : Item} {ev bound rows} (ok : item.check ev slots m = .ok (bound, m'))
    (state : State (slots.add bound) m' (extend env (item.values env rows)) P)
    (passes : Visit.refuses ⟨item, env, rows⟩ = false) :
    State (slots.add bound) (item.assume (slots.add bound) m') (extend env (item.values env rows)) P := by
  rw [Item.assume]
  split <;> rename_i constraint
  · have named : ((slots.add bound).scope item.title).isSome = true := by
      rw [(Item.check_static ok).2]
      cases item <;> simp_all [Item.isConstraint, Item.statics, Item.title, Scope.add, extend]
    have value : extend env (item.values env rows) item.title = .bool true := by
      simpa [Visit.refuses_eq, constraint] using passes
    refine ⟨state.hold, state.sat.assume fun σ known => Cmp.eq_facts ?_⟩
    rw [Form.eval_var, Form.eval_const, Rat.mul_one, known.2.get named, value]
  · exact state

/-- Each item that runs is checked. If none refuses the call, the model still has its values. -/
theorem checkItems_upToRefusal {items all scopes} (state : State slots m env P)
    (ok : checkItems slots m items = .ok (slots', m'))
    (listed : items ⊆ all) (along : slots.scope.along (items.map (·.1)) ⊆ scopes) :
    ((runItems (items.map (·.1)) env).2.any Visit.refuses = false →
        State slots' m' (runItems (items.map (·.1)) env).1 P)
      ∧ ∀ visit ∈ upToRefusal (runItems (items.map (·.1)) env).2, visit.Checked all scopes := by
  induction items generalizing slots m env with
  | nil => cases ok; exact ⟨fun _ => state, List.forall_mem_nil _⟩
  | cons entry rest ih =>
    obtain ⟨item, ev⟩ := entry
    rw [checkItems] at ok; unpack ok
    obtain ⟨⟨bound, model⟩, first, -, ok⟩ := ok
    rw [List.map_cons, Scope.along, ← (Item.check_static first).2, List.cons_subset] at along
    rw [List.cons_subset] at listed
    obtain ⟨next, safe, decides⟩ := Item.check_sound state first
    have later passes := ih (Item.assume_sound first next passes) ok listed.2 along.2
    simp only [List.map_cons, runItems, upToRefusal, List.any_cons, Bool.or_eq_false_iff, List.forall_mem_cons]
    refine ⟨fun passes => (later passes.1).1 passes.2,
      ⟨rfl, ⟨_, along.1, state.hold.scope, safe⟩, fun set (is : item = _) => ⟨ev, is ▸ listed.1, decides set is⟩⟩, ?_⟩
    split
    · exact List.forall_mem_nil _
    · exact (later (Bool.eq_false_iff.mpr ‹_›)).2

omit [Strings] in
theorem upToRefusal_eq {visits : List Visit} (passes : visits.any Visit.refuses = false) :
    upToRefusal visits = visits := by
  induction visits <;> simp_all [upToRefusal]

omit [Strings] in
theorem runItems_passes {items : List (Item × Evidence)} (free : ∀ entry ∈ items, entry.1.isConstraint = false) :
    (runItems (items.map (·.1)) env).2.any Visit.refuses = false := by
  induction items generalizing env with
  | nil => rfl
  | cons entry rest ih =>
    rw [List.forall_mem_cons] at free
    simp only [List.map_cons, runItems, List.any_cons, Visit.refuses_eq, free.1, ih free.2]; rfl

theorem checkItems_sound {items all scopes} (state : State slots m env P)
    (ok : checkItems slots m items = .ok (slots', m'))
    (passes : (runItems (items.map (·.1)) env).2.any Visit.refuses = false)
    (listed : items ⊆ all) (along : slots.scope.along (items.map (·.1)) ⊆ scopes) :
    State slots' m' (runItems (items.map (·.1)) env).1 P ∧ ∀ visit ∈ (runItems (items.map (·.1)) env).2,
        visit.Checked all scopes :=
  have sound := checkItems_upToRefusal state ok listed along
  ⟨sound.1 passes, upToRefusal_eq passes ▸ sound.2⟩

end Rulec
