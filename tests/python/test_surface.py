"""The names, import paths and parameters that scripts written for hotglue's gluestick 3.0.21 rely on."""

import functools
import inspect
import re
import subprocess
import sys

import gluestick as gs
import pytest

MODULES = """
config_utils: establish_directories load_config_json
date_utils: CustomValidationError get_model_datetime_fields localize_datetime
etl_utils: PLLazyFrameReader PolarsReader Reader build_string_format_variables clean_convert clean_obj_null_values
    drop_redundant exception execute_custom_plugins finish_snapshot_write format_str_safely get_index_safely
    get_row_hash localize_datetime map_fields map_fields_df merge_id_from_snapshot pandas_df_to_export pluck_fields
    pluck_fields_by_regex polars_df_to_export polars_lf_to_export prepare_snapshot_write process_custom_fields
    read_csv_folder read_parquet_folder read_snapshots read_tenant_custom_mapping should_map_table snapshot_records
    to_export to_singer
pandas_utils: Reader array_to_dict_reducer compress_rows_to_col enforce_exploded_col_types explode_json_to_cols
    explode_json_to_rows json_tuple_to_cols rename
plugin_utils: execute_custom_plugins
reader: Reader
readers.pl_lazyframe_reader: PLLazyFrameReader Reader cast_lf_from_schema finish_snapshot_write map_pd_type_to_polars
    prepare_snapshot_write
readers.pl_reader: PolarsReader Reader cast_df_from_schema finish_snapshot_write map_pd_type_to_polars
    prepare_snapshot_write
singer: Reader X_HOTGLUE_KEY build_x_hotglue combine_anyof_types deep_convert_datetimes gen_singer_header
    gen_singer_header_from_polars_schema get_catalog_schema pandas_df_to_singer parse_df_cols parse_objs
    polars_df_to_singer polars_lf_to_singer remove_nulls_deep to_singer to_singer_schema unwrap_json_schema write_record
    write_schema write_state
snapshot_lock: LOCK_SUFFIX finish_snapshot_write prepare_snapshot_write
unified_models_utils: CustomValidationError get_model_datetime_fields handle_validation_error localize_datetime
    validate_model
utils.exceptions: CustomValidationError
utils.polars_utils: cast_df_from_schema cast_lf_from_schema map_pd_type_to_polars
"""

# In positional order. "=" marks a parameter that may be left out, and "**" stands for any further keyword.
# to_singer and to_export are listed as a pandas frame finds them.
PARAMETERS = """
array_to_dict_reducer: key_prop= value_prop=
build_string_format_variables: default_kwargs= use_tenant_metadata= subtenant_delimiter=
build_x_hotglue: target_state_fields= target_state_include_hash=
cast_df_from_schema: df types_params
cast_lf_from_schema: lf types_params
clean_convert: input
clean_obj_null_values: obj
combine_anyof_types: field_types
compress_rows_to_col: df column_prefix pk
deep_convert_datetimes: value
drop_redundant: df name output_dir pk= updated_flag= use_csv=
enforce_exploded_col_types: df column_name stream=
establish_directories: global_vars
exception: exception root_dir error_message=
execute_custom_plugins: stream_name data_df model key_properties output_dir
explode_json_to_cols: df column_name **
explode_json_to_rows: df column_name drop= stream= **
finish_snapshot_write: lock_path canonical_path
format_str_safely: str_to_format **
gen_singer_header: df allow_objects schema= catalog_schema= recursive_typing=
gen_singer_header_from_polars_schema: schema
get_catalog_schema: stream
get_index_safely: arr index
get_model_datetime_fields: model
get_row_hash: row columns
handle_validation_error: error_message file_path= raise_error=
json_tuple_to_cols: df column_name col_config=
load_config_json: config_json config_vars
localize_datetime: data column_names timezone=
map_fields: row mapping other_data=
map_fields_df: df mapping other_data
map_pd_type_to_polars: type_name
merge_id_from_snapshot: df snapshot_dir stream flow_id pk
pandas_df_to_export: data name output_dir keys= unified_model= export_format= output_file_prefix= schema=
    stringify_objects= reserved_variables= trim_nested_nulls= target_state_fields= target_state_include_hash=
    keep_null_fields= coerce_boolean_nulls=
pandas_df_to_singer: df stream output_dir keys= filename= allow_objects= schema= unified_model= keep_null_fields=
    catalog_stream= trim_nested_nulls= recursive_typing= target_state_fields= target_state_include_hash=
    coerce_boolean_nulls=
parse_df_cols: df schema
parse_objs: x
pluck_fields: objects id_field filter_ids target_fields partition_key= partition_key_value=
pluck_fields_by_regex: row regex_field return_as_cf=
polars_df_to_export: data name output_dir keys= unified_model= export_format= output_file_prefix= schema=
    stringify_objects= reserved_variables= target_state_fields= target_state_include_hash=
polars_df_to_singer: df stream output_dir keys= filename= allow_objects= schema= unified_model= keep_null_fields=
    catalog_stream= recursive_typing= target_state_fields= target_state_include_hash=
polars_lf_to_export: data name output_dir keys= unified_model= export_format= output_file_prefix= schema=
    stringify_objects= reserved_variables= row_group_size= target_state_fields= target_state_include_hash=
polars_lf_to_singer: df stream output_dir keys= filename= allow_objects= schema= unified_model= keep_null_fields=
    catalog_stream= recursive_typing= target_state_fields= target_state_include_hash=
prepare_snapshot_write: canonical_path
process_custom_fields: row
read_csv_folder: path converters= index_cols= ignore=
read_parquet_folder: path ignore=
read_snapshots: stream snapshot_dir **
read_tenant_custom_mapping: tenant_config flow_id=
remove_nulls_deep: data
rename: df target_columns
should_map_table: model_name config
snapshot_records: stream_data stream snapshot_dir pk= just_new= use_csv= coerce_types= localize_datetime_types=
    overwrite= **
to_export: data name output_dir keys= unified_model= export_format= output_file_prefix= schema= stringify_objects=
    reserved_variables= trim_nested_nulls= target_state_fields= target_state_include_hash= keep_null_fields=
    coerce_boolean_nulls=
to_singer: df stream output_dir keys= filename= allow_objects= schema= unified_model= keep_null_fields= catalog_stream=
    trim_nested_nulls= recursive_typing= target_state_fields= target_state_include_hash= coerce_boolean_nulls=
to_singer_schema: input
unwrap_json_schema: schema
validate_model: list model config raise_error=
write_record: stream record version= time_extracted= fp=
write_schema: stream schema key_properties bookmark_properties= fp= x_hotglue=
write_state: value fp=
CustomValidationError.__init__: error
PLLazyFrameReader.get: stream default= catalog_types=
PLLazyFrameReader.get_csv: stream filepath catalog_types=
PLLazyFrameReader.get_parquet: stream filepath catalog_types=
PLLazyFrameReader.get_types_from_catalog: catalog stream headers=
PLLazyFrameReader.read_snapshots: stream snapshot_dir **
PLLazyFrameReader.snapshot_records: stream_data stream snapshot_dir pk= just_new= use_csv= overwrite= row_group_size=
PolarsReader.get: stream default= catalog_types=
PolarsReader.get_csv: stream filepath catalog_types=
PolarsReader.get_parquet: stream filepath catalog_types=
PolarsReader.get_types_from_catalog: catalog stream headers=
PolarsReader.read_snapshots: stream snapshot_dir **
PolarsReader.snapshot_records: stream_data stream snapshot_dir pk= just_new= use_csv= overwrite=
Reader.__init__: dir= root=
Reader.clean_catalog: catalog
Reader.get: stream default= catalog_types= **
Reader.get_metadata: stream
Reader.get_pk: stream
Reader.get_types_from_catalog: catalog stream headers=
Reader.read_catalog:
Reader.read_directories: ignore=
Reader.read_parquet_with_chunks: filepath chunksize
Reader.read_target_catalog: process_schema=
"""


def entries(table):
    """An entry goes on over indented lines."""
    return {name: words.split() for name, words in re.findall(r"^(\S+):(.*(?:\n .*)*)", table, re.MULTILINE)}


def find(path):
    return functools.reduce(getattr, path.split("."), gs)


@pytest.mark.parametrize(("module", "names"), entries(MODULES).items(), ids=entries(MODULES))
def test_a_module_has_its_names(module, names):
    starred = {}
    exec(f"from gluestick.{module} import *", starred)
    for name in set(names) - {"LOCK_SUFFIX"}:
        assert starred[name] is getattr(gs, name)
        assert name in gs.__all__
    assert set(names) <= set(starred)


@pytest.mark.parametrize(("name", "expected"), entries(PARAMETERS).items(), ids=entries(PARAMETERS))
def test_a_call_takes_its_parameters_by_place_and_by_name(name, expected):
    ours = [parameter for parameter in inspect.signature(find(name)).parameters.values() if parameter.name != "self"]
    named = [word for word in expected if word != "**"]
    assert [parameter.name for parameter in ours[: len(named)]] == [word.rstrip("=") for word in named]
    for parameter, word in zip(ours, named, strict=False):
        assert parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        assert parameter.default is not parameter.empty or not word.endswith("=")
    further = ours[len(named) :]
    assert all(p.default is not p.empty or p.kind is p.VAR_KEYWORD for p in further)
    assert "**" not in expected or any(p.kind is p.VAR_KEYWORD for p in further)


def test_one_import_reaches_every_module_and_no_frame_library():
    paths = "; ".join(f"gluestick.{module}" for module in entries(MODULES))
    code = f"import gluestick, sys; {paths}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "pandas", "polars", "pyarrow", "pydantic"} & set(loaded)
