"""Well-known distributions and what they are imported as, for when nothing is installed."""

from functools import cache

# Each is a distribution and its import names. One with many names takes several entries.
_RENAMED = """
apache-airflow:airflow apache-airflow-core:airflow apache-airflow-task-sdk:airflow.sdk
argon2-cffi:argon2 atlassian-python-api:atlassian attrs:attr,attrs auth0-python:auth0
aws-cdk-lib:aws_cdk azure-core:azure.core azure-identity:azure.identity
azure-storage-blob:azure.storage.blob beautifulsoup4:bs4 biopython:Bio brotlipy:brotli
cassandra-driver:cassandra cffi:cffi,_cffi_backend cx-oracle:cx_Oracle
cython:Cython,cython,pyximport databricks-sdk:databricks.sdk
databricks-sql-connector:databricks.sql delta-spark:delta discord-py:discord dj-stripe:djstripe
django-activity-stream:actstream django-allauth:allauth django-anymail:anymail
django-appconf:appconf django-autoslug:autoslug django-axes:axes django-braces:braces
django-cacheops:cacheops django-ckeditor:ckeditor,ckeditor_uploader django-compressor:compressor
django-constance:constance django-cors-headers:corsheaders django-crispy-forms:crispy_forms
django-csp:csp django-debug-toolbar:debug_toolbar django-environ:environ
django-filter:django_filters django-guardian:guardian django-haystack:haystack
django-health-check:health_check django-imagekit:imagekit django-import-export:import_export
django-ipware:ipware django-model-utils:model_utils django-money:djmoney django-mptt:mptt
django-ninja:ninja django-oauth-toolkit:oauth2_provider django-phonenumber-field:phonenumber_field
django-polymorphic:polymorphic django-q2:django_q django-reversion:reversion django-silk:silk
django-simple-history:simple_history django-storages:storages django-taggit:taggit
django-timezone-field:timezone_field django-treebeard:treebeard django-waffle:waffle
django-widget-tweaks:widget_tweaks djangorestframework:rest_framework
djangorestframework-simplejwt:rest_framework_simplejwt dnspython:dns
drf-nested-routers:rest_framework_nested factory-boy:factory faiss-cpu:faiss faiss-gpu:faiss
fastapi-slim:fastapi ffmpeg-python:ffmpeg fonttools:fontTools fpdf2:fpdf gdal:osgeo gitpython:git
google-api-core:google.api_core google-api-python-client:googleapiclient,apiclient
google-auth:google.auth,google.oauth2 google-cloud-aiplatform:google.cloud.aiplatform,vertexai
google-cloud-bigquery:google.cloud.bigquery
google-cloud-core:google.cloud.exceptions,google.cloud.client
google-cloud-firestore:google.cloud.firestore,google.cloud.firestore_v1
google-cloud-pubsub:google.cloud.pubsub,google.cloud.pubsub_v1,google.pubsub_v1
google-cloud-secret-manager:google.cloud.secretmanager,google.cloud.secretmanager_v1
google-cloud-storage:google.cloud.storage google-genai:google.genai
google-generativeai:google.generativeai
googleapis-common-protos:google.api,google.rpc,google.type,google.longrunning graphql-core:graphql
griffelib:griffe grpcio:grpc grpcio-health-checking:grpc_health grpcio-reflection:grpc_reflection
grpcio-status:grpc_status grpcio-tools:grpc_tools hydra-core:hydra import-linter:importlinter
influxdb3-python:influxdb_client_3 ipython:IPython kafka-python:kafka kafka-python-ng:kafka
launchdarkly-server-sdk:ldclient libpass:passlib libsass:sass llama-cpp-python:llama_cpp
llama-index:llama_index.core,llama_index.embeddings.openai,llama_index.llms.openai
llama-index-core:llama_index.core markdown-it-py:markdown_it
matplotlib:matplotlib,mpl_toolkits,pylab mlflow-skinny:mlflow msgpack-python:msgpack
mypy:mypy,mypyc mysql-connector-python:mysql mysqlclient:MySQLdb nats-py:nats
newspaper3k:newspaper onnxruntime-gpu:onnxruntime openai-agents:agents openai-whisper:whisper
opencv-contrib-python:cv2 opencv-contrib-python-headless:cv2 opencv-python:cv2
opencv-python-headless:cv2 opensearch-py:opensearchpy
opentelemetry-api:opentelemetry._logs,opentelemetry.attributes,opentelemetry.baggage
opentelemetry-api:opentelemetry.context,opentelemetry.environment_variables,opentelemetry.metrics
opentelemetry-api:opentelemetry.propagate,opentelemetry.propagators,opentelemetry.trace
opentelemetry-api:opentelemetry.util.types
opentelemetry-instrumentation:opentelemetry.instrumentation.instrumentor
opentelemetry-instrumentation:opentelemetry.instrumentation.utils
opentelemetry-sdk:opentelemetry.sdk opentelemetry-semantic-conventions:opentelemetry.semconv
paho-mqtt:paho pdfminer-six:pdfminer peewee:peewee,playhouse phonenumberslite:phonenumbers
pillow:PIL pillow-simd:PIL pinecone-client:pinecone plaid-python:plaid poetry-core:poetry.core
protobuf:google.protobuf psycopg2-binary:psycopg2 py-cpuinfo:cpuinfo pycairo:cairo
pycryptodome:Crypto pycryptodomex:Cryptodome pydantic-ai-slim:pydantic_ai pydispatcher:pydispatch
pydocket:docket pyenchant:enchant pygame-ce:pygame pygithub:github pygobject:gi
pyhamcrest:hamcrest pyhumps:humps pyicu:icu pyinstaller:PyInstaller pyjwt:jwt
pymdown-extensions:pymdownx pymongo:pymongo,bson,gridfs pymupdf:pymupdf,fitz pynacl:nacl
pyopengl:OpenGL pyopenssl:OpenSSL pypdf2:PyPDF2 pypydispatcher:pydispatch pyqt5:PyQt5 pyqt6:PyQt6
pysaml2:saml2 pyserial:serial pyside6:PySide6 pysocks:socks,sockshandler pytelegrambotapi:telebot
pytest:pytest,_pytest,py pytest-xdist:xdist python-barcode:barcode python-box:box
python-crontab:crontab python-dateutil:dateutil python-decouple:decouple python-docx:docx
python-dotenv:dotenv python-engineio:engineio python-frontmatter:frontmatter python-gitlab:gitlab
python-gnupg:gnupg python-jose:jose python-json-logger:pythonjsonlogger python-keycloak:keycloak
python-ldap:ldap,ldif python-levenshtein:Levenshtein python-magic:magic python-memcached:memcache
python-multipart:python_multipart,multipart python-pptx:pptx python-rapidjson:rapidjson
python-slugify:slugify python-snappy:snappy python-socketio:socketio python-telegram-bot:telegram
python3-openid:openid python3-saml:onelogin pyusb:usb pywavelets:pywt
pywin32:pythoncom,pywintypes,ntsecuritycon,servicemanager,win32api,win32clipboard,win32com
pywin32:win32con,win32console,win32event,win32file,win32gui,win32job,win32pipe,win32process
pywin32:win32security,win32service,win32serviceutil,winerror pyyaml:yaml pyzmq:zmq
ruamel-yaml:ruamel.yaml scikit-image:skimage scikit-learn:sklearn scikit-optimize:skopt
setuptools:setuptools,pkg_resources slackclient:slack
snowflake-connector-python:snowflake.connector snowflake-sqlalchemy:snowflake.sqlalchemy
social-auth-app-django:social_django social-auth-core:social_core sorl-thumbnail:sorl
speechrecognition:speech_recognition strawberry-graphql:strawberry
strawberry-graphql-django:strawberry_django tensorflow-cpu:tensorflow tortoise-orm:tortoise
umap-learn:umap vcrpy:vcr weaviate-client:weaviate websocket-client:websocket wxpython:wx
z3-solver:z3 zope-interface:zope.interface
absl-py:absl dm-haiku:haiku dm-tree:tree nvidia-ml-py:pynvml pynvml:pynvml vtk:vtk,vtkmodules
dbus-python:dbus,_dbus_bindings netcdf4:netCDF4 pyxdg:xdg
pyobjc:objc,AppKit,Cocoa,CoreFoundation,Foundation,PyObjCTools,Quartz pyobjc-core:objc,PyObjCTools
pyobjc-framework-cocoa:objc,AppKit,Cocoa,CoreFoundation,Foundation,PyObjCTools
pythonnet:clr,pythonnet google-search-results:serpapi serpapi:serpapi python-xmp-toolkit:libxmp
panda3d:panda3d,direct python-xlib:Xlib
"""
# Imported under their own names. Being listed tells that they exist, and hold nothing else.
_PLAIN = """
accelerate aio-pika aioboto3 aiobotocore aiofiles aiogram aiohttp aiokafka aiosqlite alembic
altair amqp annotated-types anthropic anyio apscheduler arrow asgiref asyncpg authlib babel bcrypt
billiard black bleach blinker bokeh boto3 botocore brotli cachetools cattrs celery certifi
channels chardet charset-normalizer click cloudpickle colorama confluent-kafka coverage croniter
cryptography dash dask databases datasets ddtrace defusedxml dependency-injector dill dishka
dj-database-url django django-celery-beat django-extensions django-redis docker docutils dramatiq
drf-spectacular duckdb ecdsa elasticsearch email-validator eventlet exceptiongroup faker falcon
fastapi feedparser filelock flask flask-cors flask-login flask-migrate flask-sqlalchemy flask-wtf
freezegun fsspec geopandas gevent google-auth-oauthlib gradio graphene graphene-django greenlet
gunicorn h11 h2 h5py html5lib httpcore httplib2 httpx huggingface-hub humanize hypothesis idna
importlib-metadata importlib-resources injector ipykernel isodate isort itsdangerous jax jinja2
jmespath joblib jsonschema jupyter-core keras keyring kombu kubernetes langchain langchain-core
langchain-openai langgraph lightgbm litellm litestar loguru lxml mako markdown markupsafe
marshmallow mcp mlflow mock more-itertools moto motor msgpack msgspec multidict mypy-extensions
networkx nh3 nltk nox numba numpy oauthlib omegaconf openai openpyxl orjson packaging pandas
paramiko passlib pathspec pendulum pexpect phonenumbers pika pip platformdirs playwright plotly
pluggy polars prometheus-client prompt-toolkit psutil psycopg psycopg-pool psycopg2 pyarrow pyasn1
pydantic pydantic-core pydantic-settings pygments pymysql pyodbc pyotp pyparsing pypdf pyramid
pyspark pytest-asyncio pytest-django pytest-mock pytz qrcode rapidfuzz ray redis referencing regex
reportlab requests requests-mock requests-oauthlib requests-toolbelt responses respx rich rq sanic
scipy scrapy seaborn selenium sendgrid sentence-transformers sentry-sdk shapely simplejson six
slack-sdk sniffio sortedcontainers soupsieve spacy sphinx sqlalchemy sqlalchemy-utils sqlmodel
sqlparse starlette statsmodels streamlit stripe structlog sympy tabulate tenacity tensorflow
tiktoken tokenizers toml tomli tomli-w tomlkit torch torchvision tornado tqdm transformers trio
twilio twisted typer typing-extensions tzlocal ujson unidecode urllib3 uvicorn uvloop virtualenv
watchdog watchfiles wcwidth webob websockets werkzeug wrapt wtforms xarray xgboost xlrd xlsxwriter
xmltodict yarl zstandard
"""
# Packages that many distributions add to, so that a library's name has one more part.
NAMESPACES = frozenset(
    "azure azure.ai azure.data azure.keyvault azure.mgmt azure.monitor azure.storage backports "
    "databricks google google.cloud jaraco llama_index opentelemetry opentelemetry.exporter "
    "opentelemetry.instrumentation opentelemetry.util repoze ruamel snowflake sphinxcontrib "
    "zope".split()
)
# The program that runs the code provides these, and no manifest can.
HOSTED = (
    "__pypy__ apt_pkg awsglue gdb google.colab js lldb mod_wsgi pyi_splash pyodide sitecustomize "
    "sublime sublime_plugin uwsgi uwsgidecorators"
).split()


def known_import_names() -> dict[str, list[str]]:
    """Return the import names by distribution."""
    names = {name: [name.replace("-", "_")] for name in _PLAIN.split()}
    for entry in _RENAMED.split():
        distribution, _, imported = entry.partition(":")
        names.setdefault(distribution, []).extend(imported.split(","))
    return names


def installed_with(imported: str) -> set[str]:
    """Return an import name, and those that come in one distribution with it."""
    return {imported}.union(*(names for names in _sharing_one() if imported in names))


@cache
def _sharing_one() -> list[list[str]]:
    return [names for names in known_import_names().values() if len(names) > 1]
